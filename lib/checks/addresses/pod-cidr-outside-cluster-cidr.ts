import { needs, NOT_APPLICABLE, type Check } from '@/lib/checks/check';
import { GET } from '@/lib/checks/commands';
import type { Quote } from '@/lib/checks/finding';
import { reRegister } from '@/lib/checks/fixes/nodes';
import { quoteBlock, quoteEvent, quoteRange } from '@/lib/checks/quote';
import { canonicalCidr, contains, familyOf } from '@/lib/net/range';
import { podCidrBlocks } from '@/lib/topology/cni/pod-cidr';
import { blocksOutside } from '@/lib/topology/overlaps';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, unique } from '@/lib/util/collections';
import { list, who } from '@/lib/util/words';
import { nodesWithoutBlock } from './capacity';

interface Outside {
  name: string;
  cidr: string;
  quote: Quote;
}

/** The controller manager's last words, unless the Node or the range has changed since. */
function refusals({ facts, machines, ranges }: Topology): (Outside & { range: string; host?: string })[] {
  return facts.all('event').flatMap((event) => {
    if (event.type !== 'pod-cidr-out-of-range') return [];
    const [cidr, range] = [event.values?.cidr, event.values?.range].map((text = '') => canonicalCidr(text));
    if (!cidr || !range || ranges.cluster.some((now) => !now.intended && contains(now.cidr, cidr))) return [];
    const named = event.values?.node;
    const machine = named
      ? machines.find(named)
      : machines.nodes.find(({ node }) => node.podCidrs?.includes(cidr));
    if (machine?.node?.podCidrs?.includes(cidr) === false) return [];
    return {
      name: machine?.name ?? named ?? '',
      cidr,
      range,
      host: event.origin.host,
      quote: quoteEvent(event),
    };
  });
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
  run(topology) {
    const { ranges, network } = topology;
    const refused = refusals(topology);
    if (refused.length === 0 && (network.ipam === 'cloud' || ranges.allocates === false))
      return NOT_APPLICABLE;
    const inUse = network.ipam === 'podCIDR';
    // An installer's record shows intent only; it matters just where pods really use the podCIDR.
    const running = refused.length > 0 || ranges.cluster.every(({ intended }) => !intended);
    const cluster = refused.length > 0 ? refused.map(({ range }) => ({ cidr: range })) : ranges.cluster;
    if (cluster.length === 0 || (!running && !inUse)) return needs(GET.controlPlane);
    const blocks = podCidrBlocks(topology).filter(
      ({ cidr }) => refused.length === 0 || cluster.some((range) => familyOf(range.cidr) === familyOf(cidr)),
    );
    const listed = blocksOutside(cluster, blocks).map((block) => ({
      name: block.holder,
      cidr: block.cidr,
      quote: quoteBlock(block),
    }));
    const outside = [...refused, ...listed];
    if (outside.length === 0) return [];
    const nodes = unique(outside.flatMap(({ name }) => name || [])).map((name) => ({ name }));
    const expected = list(unique(cluster.map(({ cidr }) => cidr)));
    const crashedOn = [...refused, ...ranges.controllerManagers.filter(({ ready }) => ready === false)].map(
      ({ host = '' }) => ({ name: host }),
    );
    const crashed = crashedOn.length > 0;
    const everyNode = nodes.length === topology.machines.nodes.length && nodes.length > 1;
    const holders = outside
      .slice(0, 1)
      .flatMap(({ quote: { origin } }) =>
        (nodes.length > 0 ? nodes : [{ name: 'NODE' }]).map(
          ({ name }) =>
            topology.machines.named(name) ?? { name, origin, roles: new Set([]), addresses: [], pods: [] },
        ),
      );
    const { steps, ...fix } = reRegister(holders, topology);
    return [
      {
        subject: 'cluster',
        severity: crashed || (inUse && (running || !everyNode)) ? 'error' : 'warning',
        nodes,
        affects: [...nodes, ...crashedOn, ...nodesWithoutBlock(topology)],
        title: `${who(nodes) || 'A node'} ${nodes.length > 1 ? 'have pod CIDRs' : 'has a pod CIDR'} outside the cluster's range ${expected}`,
        effect: crashed
          ? 'The controller manager exits on it at every start, so no controller runs.'
          : `The controller manager will exit on it at its next start${inUse ? ", and kube-proxy treats those pods' traffic as external" : ''}.`,
        settle: running
          ? undefined
          : { text: "Read the controller manager's own --cluster-cidr.", command: GET.controlPlane },
        compared: [
          ...[...groupBy(outside, ({ name, cidr }) => name + cidr).values()].map(([{ name, cidr }]) => ({
            label: name || 'a node',
            value: cidr,
            wrong: true,
          })),
          { label: 'cluster range', value: expected },
        ],
        evidence: [...outside.map(({ quote }) => quote), ...ranges.cluster.map(quoteRange)],
        fix: {
          ...fix,
          steps: everyNode
            ? [{ text: 'If the range was changed by mistake, put the old one back. Otherwise:' }, ...steps]
            : steps,
        },
      },
    ];
  },
};
