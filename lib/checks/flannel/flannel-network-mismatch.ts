import { needs, NOT_APPLICABLE, type Check, type Problem, reachOf } from '@/lib/checks/check';
import { GET } from '@/lib/fixes/commands';
import { reRegister } from '@/lib/fixes/nodes';
import { setFlannelNetwork } from '@/lib/fixes/ranges';
import { faultsOnHosts } from '@/lib/checks/overlay/hosts';
import { complaintOn } from '@/lib/topology/standing';
import { quoteBlock, quoteEvent, quoteHost, quoteRange, quoteValue, type Quote } from '@/lib/topology/quote';
import { isLater } from '@/lib/evidence/order';
import type { Fix } from '@/lib/knowledge/fix';
import { canonicalCidr, contains, familyOf, inAny, ofFamily } from '@/lib/net/range';
import { flannelVersion } from '@/lib/topology/cni/agents';
import { flannelConfigMap } from '@/lib/topology/cni/flannel';
import { subnetEnvOn } from '@/lib/topology/cni/flannel-hosts';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, type NonEmpty } from '@/lib/util/collections';
import { isAtLeast } from '@/lib/util/version';
import { agree, list, who } from '@/lib/util/words';
import { usesFlannel } from './ends';

/** A machine's pod range, and the Network that does not hold it. */
interface Outsider {
  name: string;
  machine: Machine;
  cidr: string;
  networks: string[];
  quotes: Quote[];
}

const excludes = (networks: string[], cidr: string) =>
  ofFamily(networks, familyOf(cidr)).length > 0 && !inAny(networks, cidr);

function outsideConfig({ facts, network }: Topology): Outsider[] {
  const config = flannelConfigMap(facts, network.agents);
  if (!config) return [];
  const { networks, origin, location } = config;
  const stated = quoteValue(origin, `ConfigMap ${location}`, 'Network', list(networks));
  return network.blocks.flatMap((block) => {
    const { machine, cidr } = block;
    return machine && excludes(networks, cidr)
      ? { name: machine.name, machine, cidr, networks, quotes: [quoteBlock(block), stated] }
      : [];
  });
}

/** By flanneld's own words, or by the file that it wrote. */
function outsideOnHost(machine: Machine, topology: Topology) {
  const { facts, network } = topology;
  const config = flannelConfigMap(facts, network.agents);
  const complaint = complaintOn(machine, 'flannel-network-excludes-node');
  const file = subnetEnvOn(machine);
  const [refused, named] = [complaint?.values?.podCidr, complaint?.values?.network].map((text) =>
    canonicalCidr(text ?? ''),
  );
  if (complaint && refused && named) {
    const isMended = [config, file].some(
      (seen) => seen && isLater(seen.origin, complaint.origin) && inAny(seen.networks, refused),
    );
    return isMended ? undefined : { cidr: refused, networks: [named], quotes: [quoteEvent(complaint)] };
  }
  const cidr = file?.subnets.find((subnet) => excludes(file.networks, subnet));
  if (!file || !cidr) return undefined;
  const text = `FLANNEL_NETWORK is ${list(file.networks)}, and FLANNEL_SUBNET is in ${cidr}`;
  return { cidr, networks: file.networks, quotes: [quoteHost(file.origin, text, cidr)] };
}

function setNetwork(topology: Topology, range: string, on?: string): Fix {
  const steps = setFlannelNetwork(topology, range);
  const byHand = {
    text: `Set "Network" to ${range} in net-conf.json, in the ConfigMap kube-flannel-cfg. Then restart flannel on every node.`,
  };
  return {
    steps: steps.length > 0 ? steps : [byHand],
    confirm: {
      text: "FLANNEL_NETWORK holds the node's FLANNEL_SUBNET.",
      on,
      command: 'cat /run/flannel/subnet.env',
    },
  };
}

function fixFor(outsiders: NonEmpty<Outsider>, topology: Topology): Fix {
  const { ranges, machines } = topology;
  const clusterRange = ranges.cluster.find(({ cidr }) =>
    outsiders.some((outsider) => contains(cidr, outsider.cidr)),
  );
  const [{ name, networks }] = outsiders;
  const othersFit = machines.nodes.some(({ node }) => node.podCidrs?.some((cidr) => inAny(networks, cidr)));
  if (!clusterRange && othersFit)
    return reRegister(
      outsiders.map(({ machine }) => machine),
      topology,
    );
  return setNetwork(topology, clusterRange?.cidr ?? "the controller manager's --cluster-cidr", name);
}

/** With no node's own range in view, the range that they are all cut from decides. */
function wholeRangeOutside(topology: Topology): Problem[] {
  const { facts, network, ranges } = topology;
  const config = flannelConfigMap(facts, network.agents);
  if (!config || network.blocks.length > 0) return [];
  const range = ranges.cluster.find(
    ({ cidr }) => excludes(config.networks, cidr) && !config.networks.some((own) => contains(cidr, own)),
  );
  if (!range) return [];
  const networks = list(config.networks);
  return [
    {
      severity: 'error',
      nodes: [],
      title: `flannel's Network ${networks} is not the cluster's pod range, ${range.cidr}`,
      effect: effectOf(topology),
      evidence: [
        quoteRange(range),
        quoteValue(config.origin, `ConfigMap ${config.location}`, 'Network', networks),
      ],
      fix: setNetwork(topology, range.cidr),
    },
  ];
}

const effectOf = ({ network }: Topology) =>
  isAtLeast(flannelVersion(network.agents), '0.18.0')
    ? 'flannel exits there, so pods get no network.'
    : 'flannel routes and masquerades the wrong range there, or from version 0.18 exits.';

function describe(outsiders: NonEmpty<Outsider>, topology: Topology): Problem {
  const networks = list(outsiders[0].networks);
  return {
    severity: 'error',
    nodes: outsiders,
    affects: reachOf(outsiders),
    title: `flannel's Network ${networks} does not hold the pod ${agree(outsiders, 'CIDR', 'CIDRs')} of ${who(outsiders)}`,
    effect: effectOf(topology),
    compared: [
      ...outsiders.map(({ name, cidr }) => ({ label: name, value: cidr })),
      { label: "flannel's Network", value: networks, wrong: true },
    ],
    // Reversed twice, so that the config, which they share, is quoted once and last.
    evidence: [...new Set(outsiders.flatMap(({ quotes }) => quotes).reverse())].reverse(),
    fix: fixFor(outsiders, topology),
  };
}

export const flannelNetworkMismatch: Check = {
  id: 'flannel-network-mismatch',
  family: 'flannel',
  title: "Pod CIDR outside flannel's Network",
  explanation:
    "flannel's manifest assumes the pod range 10.244.0.0/16, whatever the cluster was given. From version 0.18 flannel exits when a node's podCIDR lies outside its Network. Earlier versions start, but masquerade the wrong range, so pods cannot reach the outside.",
  proof: "A node's podCIDR or FLANNEL_SUBNET lies outside flannel's Network, or flanneld says so.",
  quietOn: ['flannel with its subnets in etcd, which ignores podCIDR'],
  remedy: "Set Network to the cluster's pod range, and restart flannel.",
  breaks: ['cni-agent-start', 'overlay'],
  explainedBy: ['pod-cidr-outside-cluster-cidr'],
  run(topology, { byCause }) {
    const { facts, network, install } = topology;
    if (!usesFlannel(topology) || network.ipam !== 'podCIDR') return NOT_APPLICABLE;
    const found = [...outsideConfig(topology), ...faultsOnHosts(topology, outsideOnHost)];
    const outsiders = [...groupBy(found, ({ name }) => name).values()].map(([first]) => first);
    if (outsiders.length > 0) return byCause(outsiders).map((group) => describe(group, topology));
    if (flannelConfigMap(facts, network.agents)) return wholeRangeOutside(topology);
    return install.profile.cni && network.agents.length === 0 ? NOT_APPLICABLE : needs(GET.flannelConfig);
  },
};
