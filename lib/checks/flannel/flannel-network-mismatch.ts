import { needs, NOT_APPLICABLE, type Check } from '@/lib/checks/check';
import { GET } from '@/lib/checks/commands';
import { reRegister } from '@/lib/checks/fixes/nodes';
import { setFlannelNetwork } from '@/lib/checks/fixes/ranges';
import { quoteBlock, quoteValue } from '@/lib/checks/quote';
import { contains, familyOf, ofFamily } from '@/lib/net/range';
import { flannelVersion } from '@/lib/topology/cni/agents';
import { flannelConfigMap } from '@/lib/topology/cni/flannel';
import { isRancher } from '@/lib/topology/install';
import { blocksOutside } from '@/lib/topology/overlaps';
import { isPresent, unique } from '@/lib/util/collections';
import { isAtLeast } from '@/lib/util/version';
import { agree, list, who } from '@/lib/util/words';
import { usesFlannel } from './ends';

export const flannelNetworkMismatch: Check = {
  id: 'flannel-network-mismatch',
  family: 'flannel',
  title: "Pod CIDR outside flannel's Network",
  explanation:
    "flannel's manifest assumes the pod range 10.244.0.0/16, whatever the cluster was given. From version 0.18 flannel exits when a node's podCIDR lies outside its Network. Earlier versions start, but masquerade the wrong range, so pods cannot reach the outside.",
  proof: "A node's podCIDR lies outside Network in net-conf.json.",
  quietOn: ['flannel with its subnets in etcd, which ignores podCIDR'],
  remedy: "Set Network to the cluster's pod range, and restart flannel.",
  explainedBy: ['pod-cidr-outside-cluster-cidr'],
  run(topology, { byCause }) {
    const { facts, network, ranges, install, machines } = topology;
    if (!usesFlannel(topology) || network.ipam !== 'podCIDR') return NOT_APPLICABLE;
    const config = flannelConfigMap(facts, network.agents);
    if (!config)
      return isRancher(install) && network.agents.length === 0 ? NOT_APPLICABLE : needs(GET.flannelConfig);
    const comparable = network.blocks.filter(
      ({ cidr }) => ofFamily(config.networks, familyOf(cidr)).length > 0,
    );
    const outside = blocksOutside(
      config.networks.map((cidr) => ({ cidr })),
      comparable,
    );
    const networks = list(config.networks);
    const exits = isAtLeast(flannelVersion(network.agents), '0.18.0');
    return byCause(unique(outside.map(({ machine }) => machine).filter(isPresent))).map((nodes) => {
      const here = new Set(nodes);
      const blocks = outside.filter(({ machine }) => machine && here.has(machine));
      const clusterRange = ranges.cluster.find(({ cidr }) =>
        blocks.some((block) => contains(cidr, block.cidr)),
      );
      const configIsWrong = clusterRange ?? nodes.length === machines.nodes.length;
      return {
        severity: 'error',
        nodes,
        title: `flannel's Network ${networks} does not hold the pod ${agree(nodes, 'CIDR', 'CIDRs')} of ${who(nodes)}`,
        effect: exits
          ? 'flannel exits there, so pods get no network.'
          : 'flannel routes and masquerades the wrong range there, or from version 0.18 exits.',
        compared: [
          ...blocks.map(({ holder, cidr }) => ({ label: holder, value: cidr })),
          { label: "flannel's Network", value: networks, wrong: true },
        ],
        evidence: [
          ...blocks.map(quoteBlock),
          quoteValue(config.origin, `ConfigMap ${config.location}`, 'Network', networks),
        ],
        fix: configIsWrong
          ? {
              steps: setFlannelNetwork(
                topology,
                clusterRange?.cidr ?? "the controller manager's --cluster-cidr",
              ),
              confirm: {
                text: "FLANNEL_NETWORK holds the node's FLANNEL_SUBNET.",
                on: nodes[0].name,
                command: 'cat /run/flannel/subnet.env',
              },
            }
          : reRegister(nodes, topology),
      };
    });
  },
};
