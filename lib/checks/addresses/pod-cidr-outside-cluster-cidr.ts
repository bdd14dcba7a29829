import { needs, NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { GET } from '@/lib/fixes/commands';
import { reRegister } from '@/lib/fixes/nodes';
import { quoteBlock, quoteEvent, quoteRange, type Quote } from '@/lib/topology/quote';
import type { Fix } from '@/lib/knowledge/fix';
import { canonicalCidr, contains, familyOf } from '@/lib/net/range';
import { podCidrBlocks } from '@/lib/topology/cni/pod-cidr';
import { bareMachine, type Machine } from '@/lib/topology/machines';
import { blocksOutside } from '@/lib/topology/overlaps';
import { cidrsOf } from '@/lib/topology/range-settings';
import { allStanding } from '@/lib/topology/standing';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, isNonEmpty, isPresent, unique, uniqueBy, type NonEmpty } from '@/lib/util/collections';
import { list, who } from '@/lib/util/words';
import { nodesWithoutBlock } from '@/lib/topology/cni/capacity';

interface Outside {
  /** Absent where an old controller manager's message names only the range. */
  name: string | undefined;
  cidr: string;
  quote: Quote;
}

type Refusal = Outside & { range: string; host: string | undefined };

/** The controller manager's last words, unless the Node or the range has changed since. */
function refusals({ facts, machines, ranges }: Topology): Refusal[] {
  const held = groupBy(allStanding(facts, 'pod-cidr-held'), ({ values }) => values?.cidr);
  return allStanding(facts, 'pod-cidr-out-of-range').flatMap((event) => {
    const [cidr, range] = [event.values?.cidr, event.values?.range].map((text = '') => canonicalCidr(text));
    if (!cidr || !range || ranges.cluster.some((now) => !now.intended && contains(now.cidr, cidr))) return [];
    const named = event.values?.node ?? held.get(cidr)?.[0].subject;
    const machine = named
      ? machines.find(named)
      : machines.nodes.find(({ node }) => node.podCidrs?.includes(cidr));
    if (machine?.node?.podCidrs?.includes(cidr) === false) return [];
    return { name: machine?.name ?? named, cidr, range, host: event.origin.host, quote: quoteEvent(event) };
  });
}

/** A refusal names the first node that it meets, and the range of only one family. */
function listedOutside(refused: Refusal[], topology: Topology): Outside[] {
  const [refusal] = refused;
  const blocks = podCidrBlocks(topology).filter(
    ({ cidr }) => !refusal || familyOf(cidr) === familyOf(refusal.range),
  );
  const outside = blocksOutside(refusal ? [{ cidr: refusal.range }] : topology.ranges.cluster, blocks);
  return outside.map((block) => ({ name: block.holder, cidr: block.cidr, quote: quoteBlock(block) }));
}

function fixFor(outside: NonEmpty<Outside>, everyNode: boolean, topology: Topology): Fix {
  const holders = [...groupBy(outside, ({ name = 'NODE' }) => name)].map(
    ([name, [{ quote }]]): Machine =>
      topology.machines.named(name) ?? bareMachine(name, quote.origin, topology.facts),
  );
  const { steps, ...fix } = reRegister(holders, topology);
  const undo = { text: 'If the range was changed by mistake, put the old one back. Otherwise:' };
  return { ...fix, steps: everyNode ? [undo, ...steps] : steps };
}

function describe(
  outside: NonEmpty<Outside>,
  refused: Refusal[],
  running: boolean,
  topology: Topology,
): Problem {
  const { ranges, network, machines } = topology;
  const inUse = network.ipam === 'podCIDR';
  const nodes = unique(outside.map(({ name }) => name).filter(isPresent)).map((name) => ({ name }));
  const expected = refused[0]?.range ?? list(cidrsOf(ranges.cluster));
  const managers = [...refused, ...ranges.controllerManagers.filter(({ ready }) => ready === false)];
  const crashed = managers.length > 0;
  const everyNode = nodes.length === machines.nodes.length && nodes.length > 1;
  const rows = uniqueBy(outside, ({ name, cidr }) => `${name} ${cidr}`);
  return {
    subject: 'cluster',
    severity: crashed || (inUse && (running || !everyNode)) ? 'error' : 'warning',
    nodes,
    affects: [...nodes, ...managers.map(({ host = '' }) => ({ name: host })), ...nodesWithoutBlock(topology)],
    title: `${who(nodes) || 'A node'} ${nodes.length > 1 ? 'have pod CIDRs' : 'has a pod CIDR'} outside the cluster's range ${expected}`,
    effect: crashed
      ? 'The controller manager exits on it at every start, so no controller runs.'
      : `The controller manager will exit on it at its next start${inUse ? ", and kube-proxy treats those pods' traffic as external" : ''}.`,
    settle: running
      ? undefined
      : { text: "Read the controller manager's own --cluster-cidr.", command: GET.controlPlane },
    compared: [
      ...rows.map(({ name = 'a node', cidr }) => ({ label: name, value: cidr, wrong: true })),
      { label: 'cluster range', value: expected },
    ],
    evidence: [...outside.map(({ quote }) => quote), ...ranges.cluster.map(quoteRange)],
    fix: fixFor(outside, everyNode, topology),
  };
}

export const podCidrOutsideClusterCidr: Check = {
  id: 'pod-cidr-outside-cluster-cidr',
  family: 'addresses',
  title: 'Pod CIDR outside the cluster range',
  explanation:
    "A node keeps its podCIDR when the cluster's range is changed later. The controller manager refuses to start while any node holds a range outside its --cluster-cidr, and kube-proxy treats that node's pods as outsiders.",
  proof: "A node's spec.podCIDR lies outside --cluster-cidr, or the controller manager exits saying so.",
  quietOn: ['CNIs that give pods cloud addresses', 'A controller manager that assigns no ranges'],
  remedy: 'Register the node again, or put the old range back.',
  breaks: ['pod-range'],
  run(topology) {
    const { ranges, network } = topology;
    const refused = refusals(topology);
    // An installer's record shows intent only; it matters just where pods really use the podCIDR.
    const running = refused.length > 0 || ranges.cluster.every(({ intended }) => !intended);
    if (refused.length === 0) {
      if (network.ipam === 'cloud' || ranges.allocates === false) return NOT_APPLICABLE;
      if (ranges.cluster.length === 0 || (!running && network.ipam !== 'podCIDR'))
        return needs(GET.controlPlane);
    }
    const outside = [...refused, ...listedOutside(refused, topology)];
    return isNonEmpty(outside) ? [describe(outside, refused, running, topology)] : [];
  },
};
