import { needs, NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { rangesCommand } from '@/lib/checks/commands';
import type { Fix } from '@/lib/checks/finding';
import { SHOW_POD_CIDRS } from '@/lib/checks/fixes/nodes';
import {
  freeRange,
  movePodRange,
  setClusterCidr,
  setFlannelNetwork,
  widerRange,
} from '@/lib/checks/fixes/ranges';
import { quoteNode, quoteRange } from '@/lib/checks/quote';
import { familyOf, type Family } from '@/lib/net/range';
import { isMaster, type NodeMachine } from '@/lib/topology/machines';
import { isSilent } from '@/lib/topology/node-status';
import { overlappingBlocks, serviceOverlaps } from '@/lib/topology/overlaps';
import type { Topology } from '@/lib/topology/topology';
import { agree, count, formatNumber, list, who } from '@/lib/util/words';
import { capacityOf, nodesWithoutBlock, type Capacity } from './capacity';

const NEARLY_FULL = 0.9;

function makeRoom(topology: Topology, { pools: [{ cidr }] }: Capacity): Fix {
  const { ipam } = topology.network;
  const prune = {
    text: 'Delete any Node whose machine is gone: each holds a block.',
    command: 'kubectl get nodes',
  };
  if (ipam === 'cilium') {
    const family = familyOf(cidr);
    const text = `Append ${freeRange(topology, family)} to the Helm value ipam.operator.clusterPoolIPv${family}PodCIDRList, and restart cilium-operator.`;
    return { steps: [prune, { text }], warning: 'Leave the existing entries and the mask size as they are.' };
  }
  const wider = widerRange(topology, cidr);
  if (!wider) return movePodRange(topology, cidr);
  return {
    steps: [
      prune,
      { text: `Widen the range to ${wider}. The nodes keep the blocks that they have.` },
      ...(ipam === 'podCIDR' ? setClusterCidr(topology, wider) : []),
      ...setFlannelNetwork(topology, wider),
    ],
    warning: `Check ${wider} against your LANs and VPNs first.`,
    confirm: { text: 'Every node has a range.', command: SHOW_POD_CIDRS },
  };
}

function waitingNodes(topology: Topology, family: Family): NodeMachine[] {
  const { ipam, blocks } = topology.network;
  const holders = new Set(blocks.map(({ machine }) => machine));
  // A node that lacks only one family has its own check; and masters need no flannel lease.
  return nodesWithoutBlock(topology, family).filter(
    (machine) => !holders.has(machine) && !(ipam === 'flannel-etcd' && isMaster(machine)),
  );
}

function judge(topology: Topology, family: Family, capacity: Capacity): Problem[] {
  const { pools, total, free, blockSize } = capacity;
  const range = list(pools.map(({ cidr }) => cidr));
  const waiting = free === 0 ? waitingNodes(topology, family) : [];
  const common = {
    subject: pools[0].cidr,
    nodes: waiting,
    affects: waiting.filter((machine) => !isSilent(machine)),
    compared: [
      {
        label: range,
        value: `${count(total, `/${blockSize} block`)}, ${formatNumber(free)} free`,
        wrong: true,
      },
    ],
    evidence: [
      ...waiting.map((machine) => quoteNode(machine, 'podCidrs', 'pod range', 'none')),
      ...pools.map(quoteRange),
    ],
    fix: makeRoom(topology, capacity),
  };
  if (waiting.length > 0) {
    const title = `The pod range ${range} is full, so ${who(waiting)} got no block`;
    return [
      {
        ...common,
        severity: 'error',
        title,
        effect: `No pod on ${agree(waiting, 'it', 'them')} can get an address.`,
      },
    ];
  }
  // An overlap eats room too, and is the thing to mend.
  const overlapping =
    overlappingBlocks(topology.network.blocks).length + serviceOverlaps(topology).length > 0;
  if (free > total * (1 - NEARLY_FULL) || overlapping) return [];
  const title = `The pod range ${range} has room for ${free === 0 ? 'no more nodes' : count(free, 'more node')}`;
  return [
    { ...common, severity: 'warning', title, effect: 'A node that joins after that gets no pod addresses.' },
  ];
}

export const clusterCidrExhausted: Check = {
  id: 'cluster-cidr-exhausted',
  family: 'addresses',
  title: 'Pod range full',
  explanation:
    'Each node takes one whole block of the pod range, however few pods it runs: a /16 cut into /24s holds 256 nodes, and a /24 holds one. A node that joins after the last block is gone registers, but its pods get no address.',
  proof: 'No block is free, and a node has none. A warning from 90% in use.',
  quietOn: ['A full cluster CIDR under a CNI that ignores podCIDR'],
  remedy: 'Delete Nodes that are gone, or widen the range.',
  explainedBy: ['pod-cidr-overlaps-service-cidr'],
  run(topology) {
    const { ipam } = topology.network;
    if (ipam !== 'podCIDR' && ipam !== 'cilium' && ipam !== 'flannel-etcd') return NOT_APPLICABLE;
    if (ipam === 'podCIDR' && topology.ranges.allocates === false) return NOT_APPLICABLE;
    const known = ([4, 6] as const).flatMap((family) => {
      const capacity = capacityOf(topology, family);
      return capacity ? { family, capacity } : [];
    });
    if (known.length === 0) return needs(rangesCommand(ipam));
    return known.flatMap(({ family, capacity }) => judge(topology, family, capacity));
  },
};
