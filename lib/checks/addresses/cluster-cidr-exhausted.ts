import { needs, NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { rangesCommand } from '@/lib/fixes/commands';
import type { Compared } from '@/lib/checks/finding';
import { makeRoom } from '@/lib/fixes/ranges';
import { quoteEvent, quoteRange } from '@/lib/topology/quote';
import { allocatorOf } from '@/lib/knowledge/cnis';
import { isMaster } from '@/lib/topology/machines';
import { isSilent } from '@/lib/topology/node-status';
import { overlappingBlocks, serviceOverlaps } from '@/lib/topology/overlaps';
import { cidrsOf } from '@/lib/topology/range-settings';
import type { Topology } from '@/lib/topology/topology';
import { count, formatNumber, list, who } from '@/lib/util/words';
import { capacityOf, nodesWithoutBlock, type Capacity } from '@/lib/topology/cni/capacity';
import {
  byItsNode,
  byNode,
  complainers,
  exhaustionMessages,
  unassignedNodes,
  type Unassigned,
} from '@/lib/topology/ranges/unassigned';

const NEARLY_FULL = 0.9;

const rowOf = ({ pools, total, free, blockSize }: Capacity): Compared => ({
  label: list(cidrsOf(pools)),
  value: `${count(total, `/${blockSize} block`)}, ${formatNumber(free)} free`,
  wrong: true,
});

function waitingNodes(topology: Topology): Unassigned[] {
  const { network, machines } = topology;
  // Masters need no flannel lease.
  const areBlocksKnown = !allocatorOf(network).latentPool || network.blocks.length > 0;
  const listed = (areBlocksKnown ? nodesWithoutBlock(topology) : []).filter(
    (machine) => !(network.ipam === 'flannel-etcd' && isMaster(machine)),
  );
  const refused = exhaustionMessages(topology).flatMap(({ values, origin }) => {
    const name = values?.node ?? (network.ipam === 'flannel-etcd' ? origin.host : undefined);
    const machine = machines.find(name ?? '');
    return name ? { name: machine?.name ?? name, machine, quotes: [] } : [];
  });
  return byNode([
    ...listed.map((machine) => byItsNode(machine, 'pod range', 'none')),
    ...(network.ipam === 'podCIDR' ? unassignedNodes(topology) : []),
    ...(network.ipam === 'cilium'
      ? complainers(topology, 'cilium-lacks-ipv4-range').filter(({ machine }) => machine?.node)
      : []),
    ...refused,
  ]);
}

function exhausted(topology: Topology, waiting: Unassigned[], capacity: Capacity | undefined): Problem {
  const pools = capacity?.pools ?? topology.network.pools;
  const [pool] = pools;
  const range = ['The pod range', list(cidrsOf(pools))].filter(Boolean).join(' ');
  return {
    subject: pool?.cidr ?? 'cluster',
    severity: 'error',
    nodes: waiting,
    affects: waiting.length > 0 ? waiting.filter(({ machine }) => !machine || !isSilent(machine)) : 'all',
    title: `${range} is full, so ${who(waiting) || 'a new node'} got no block`,
    effect: `No pod on ${waiting.length > 1 ? 'them' : 'it'} can get an address.`,
    settle:
      topology.network.ipam === 'unknown'
        ? {
            text: 'See whether your CNI needs podCIDRs: flannel does, Calico and Weave do not.',
            command: 'kubectl get daemonsets -A',
          }
        : undefined,
    compared: capacity?.free === 0 ? [rowOf(capacity)] : [],
    evidence: [
      ...exhaustionMessages(topology).map(quoteEvent),
      ...waiting.flatMap(({ quotes }) => quotes),
      ...pools.map(quoteRange),
    ],
    fix: makeRoom(topology, pool?.cidr),
  };
}

function nearlyFull(topology: Topology, capacity: Capacity): Problem[] {
  const { pools, total, free } = capacity;
  // An overlap eats room too, and is the thing to mend.
  const overlapping =
    overlappingBlocks(topology.network.blocks).length + serviceOverlaps(topology).length > 0;
  if (free > total * (1 - NEARLY_FULL) || overlapping) return [];
  return [
    {
      subject: pools[0].cidr,
      severity: 'warning',
      nodes: [],
      affects: [],
      title: `The pod range ${list(cidrsOf(pools))} has room for ${free === 0 ? 'no more nodes' : count(free, 'more node')}`,
      effect: 'A node that joins after that gets no pod addresses.',
      compared: [rowOf(capacity)],
      evidence: pools.map(quoteRange),
      fix: makeRoom(topology, pools[0].cidr),
    },
  ];
}

export const clusterCidrExhausted: Check = {
  id: 'cluster-cidr-exhausted',
  family: 'addresses',
  title: 'Pod range full',
  explanation:
    'Each node takes one whole block of the pod range, however few pods it runs: a /16 cut into /24s holds 256 nodes, and a /24 holds one. A node that joins after the last block is gone registers, but its pods get no address.',
  proof:
    'No block is free and a node has none, or the controller manager reports CIDRNotAvailable. A warning from 90% in use.',
  quietOn: ['A full cluster CIDR under a CNI that ignores podCIDR'],
  remedy: 'Delete Nodes that are gone, or widen the range.',
  breaks: ['pod-range'],
  explainedBy: ['pod-cidr-overlaps-service-cidr'],
  run(topology) {
    const { ipam } = topology.network;
    const isLogged = exhaustionMessages(topology).length > 0;
    const cutsBlocks = ipam === 'podCIDR' || ipam === 'cilium' || ipam === 'flannel-etcd';
    if (!cutsBlocks && !(ipam === 'unknown' && isLogged)) return NOT_APPLICABLE;
    if (ipam === 'podCIDR' && topology.ranges.allocates === false) return NOT_APPLICABLE;
    const waiting = waitingNodes(topology);
    const capacities = ([4, 6] as const).flatMap((family) => capacityOf(topology, family, waiting) ?? []);
    const full = capacities.find(({ free }) => free === 0);
    if (isLogged || (full && waiting.length > 0)) return [exhausted(topology, waiting, full)];
    if (capacities.length === 0) return needs(rangesCommand(ipam));
    return capacities.flatMap((capacity) => nearlyFull(topology, capacity));
  },
};
