import { NOT_APPLICABLE, type Problem, reachOf } from '@/lib/checks/check';
import { machineCheck, type Fault, type Group, type Words } from '@/lib/checks/machine-check';
import type { Known } from '@/lib/evidence/known';
import { GET } from '@/lib/fixes/commands';
import { setFlannelNetwork, showSubnetEnv } from '@/lib/fixes/flannel';
import { reRegister } from '@/lib/fixes/nodes';
import { complaintOn, unlessEnded } from '@/lib/topology/standing';
import { quoteBlock, quoteEvent, quoteHost, quoteRange, quoteValue } from '@/lib/topology/quote';
import type { Fix } from '@/lib/knowledge/fix';
import { canonicalCidr, contains, familyOf, inAny, ofFamily } from '@/lib/net/range';
import { flannelVersion } from '@/lib/topology/cni/agents';
import { usesFlannel } from '@/lib/topology/cni/flannel';
import { subnetEnvOn } from '@/lib/topology/cni/flannel-hosts';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import type { ClusterView } from '@/lib/topology/cluster-view';
import { agentRunsSince } from '@/lib/topology/cni/agents';
import { isAtLeast } from '@/lib/util/version';
import { agree, list, who } from '@/lib/util/words';

/** A machine's pod range, and the Network that does not hold it. */
interface Outsider extends Fault {
  cidr: string;
  networks: string[];
  byConfig?: true;
}

const excludes = (networks: string[], cidr: string) =>
  ofFamily(networks, familyOf(cidr)).length > 0 && !inAny(networks, cidr);

const quoteNetwork = ({ origin, location, networks }: Known<'flannelConfig'>) =>
  quoteValue(origin, `ConfigMap ${location}`, 'Network', list(networks));

function byConfig({ blocks }: Machine, { network }: ClusterView): Outsider | undefined {
  const { networks = [] } = network.flannelConfig ?? {};
  const block = blocks.find(({ cidr }) => excludes(networks, cidr));
  return block && { cidr: block.cidr, networks, quotes: [quoteBlock(block)], byConfig: true };
}

/** By flanneld's own words, or by the file that it wrote. */
function byHost(machine: Machine, { network }: ClusterView): Outsider | undefined {
  const complaint = complaintOn(machine, 'flannel-network-excludes-node');
  const file = subnetEnvOn(machine);
  const [refused, named] = [complaint?.values?.podCidr, complaint?.values?.network].map((text = '') =>
    canonicalCidr(text),
  );
  if (complaint && refused && named) {
    const mended = [network.flannelConfig, file].flatMap((seen) =>
      seen && inAny(seen.networks, refused) ? seen : [],
    );
    const event =
      !agentRunsSince(machine, network.agents, complaint.origin) && unlessEnded(complaint, mended);
    if (!event) return undefined;
    return { cidr: refused, networks: [named], quotes: [quoteEvent(event)] };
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
    confirm: showSubnetEnv("FLANNEL_NETWORK holds the node's FLANNEL_SUBNET.", on),
  };
}

function fixFor(outsiders: Group<Outsider>, topology: Topology): Fix {
  const { ranges, machines } = topology;
  const clusterRange = ranges.cluster.find(({ cidr }) =>
    outsiders.some((outsider) => contains(cidr, outsider.cidr)),
  );
  const [{ name, networks }] = outsiders;
  const othersFit = machines.nodes.some(({ node }) => node.podCidrs?.some((cidr) => inAny(networks, cidr)));
  const holders = outsiders.map(({ machine }) => machine);
  if (!clusterRange && othersFit) return reRegister(holders, topology);
  return setNetwork(topology, clusterRange?.cidr ?? "the controller manager's --cluster-cidr", name);
}

/** With no node's own range in view, the range that they are all cut from decides. */
function wholeRangeOutside(topology: Topology): Problem[] {
  const { network, ranges } = topology;
  const config = network.flannelConfig;
  if (!config || network.blocks.length > 0) return [];
  const range = ranges.cluster.find(
    ({ cidr }) => excludes(config.networks, cidr) && !config.networks.some((own) => contains(cidr, own)),
  );
  if (!range) return [];

  return [
    {
      severity: 'error',
      nodes: [],
      title: `flannel's Network ${list(config.networks)} is not the cluster's pod range, ${range.cidr}`,
      effect: effectOf(topology),
      evidence: [quoteRange(range), quoteNetwork(config)],
      fix: setNetwork(topology, range.cidr),
    },
  ];
}

const effectOf = ({ network }: Topology) =>
  isAtLeast(flannelVersion(network.agents), '0.18.0')
    ? 'flannel exits there, so pods get no network.'
    : 'flannel routes and masquerades the wrong range there, or from version 0.18 exits.';

function describe(outsiders: Group<Outsider>, topology: Topology): Words {
  const config = outsiders.some((outsider) => outsider.byConfig) && topology.network.flannelConfig;
  const networks = list(outsiders[0].networks);
  return {
    affects: reachOf(outsiders),
    title: `flannel's Network ${networks} does not hold the pod ${agree(outsiders, 'CIDR', 'CIDRs')} of ${who(outsiders)}`,
    effect: effectOf(topology),
    compared: [
      ...outsiders.map(({ name, cidr }) => ({ label: name, value: cidr })),
      { label: "flannel's Network", value: networks, wrong: true },
    ],
    evidence: [...outsiders.flatMap(({ quotes }) => quotes), ...(config ? [quoteNetwork(config)] : [])],
    fix: fixFor(outsiders, topology),
  };
}

export const flannelNetworkMismatch = machineCheck({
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
  appliesTo: (cluster) => usesFlannel(cluster) && cluster.network.ipam === 'podCIDR',
  look: (machine, cluster) => byConfig(machine, cluster) ?? byHost(machine, cluster),
  couldShow: (_, { network }) => network.flannelConfig,
  needs: GET.flannelConfig,
  otherwise(topology) {
    const { network, install } = topology;
    if (network.flannelConfig) return wholeRangeOutside(topology);
    return install.profile.cni && network.agents.length === 0 ? NOT_APPLICABLE : undefined;
  },
  describe,
});
