import { needs, NOT_APPLICABLE, type Check } from '@/lib/checks/check';
import { podFailuresOn, waitsForSandbox } from '@/lib/topology/pod-failures';
import { GET } from '@/lib/fixes/commands';
import type { Compared } from '@/lib/checks/finding';
import { addCalicoPool, freeRange } from '@/lib/fixes/ranges';
import { quoteEvent, quoteRange } from '@/lib/topology/quote';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import type { Fix } from '@/lib/knowledge/fix';
import { freeBlocks } from '@/lib/net/blocks';
import { blockCount, contains, familyOf, toRange } from '@/lib/net/range';
import { agentPodOn } from '@/lib/topology/cni/agents';
import type { Pool } from '@/lib/topology/cni/pod-network';
import type { Machine } from '@/lib/topology/machines';
import { isStarting, networkedPods } from '@/lib/topology/node-status';
import { cidrsOf } from '@/lib/topology/range-settings';
import type { Topology } from '@/lib/topology/topology';
import { unique } from '@/lib/util/collections';
import { agree, count, list, who } from '@/lib/util/words';

const DEFAULT_BLOCK_SIZE = 26;
const SHOW_BLOCKS = 'calicoctl ipam show --show-blocks';

interface Usage {
  pool: Pool;
  hasFreeBlock: boolean;
  /** Undefined when the evidence does not count addresses. */
  hasFreeAddress: boolean | undefined;
  row: Compared;
}

function usageOf(pool: Pool, { facts, network }: Topology): Usage {
  const range = toRange(pool.cidr);
  const taken = unique(cidrsOf(network.blocks)).filter((cidr) => contains(range, cidr));
  const size = pool.blockSize ?? (taken[0] ? toRange(taken[0]).bits : DEFAULT_BLOCK_SIZE);
  const free = facts
    .all('statedRange')
    .find(({ cidr, free: known }) => cidr === pool.cidr && known !== undefined)?.free;
  const full = new Set(facts.all('calicoBlock').flatMap((block) => (block.full ? block.cidr : [])));
  const hasFreeBlock = free !== 0 && freeBlocks(range, size, taken).length > 0;
  const isFull = free === 0 || (!hasFreeBlock && taken.every((cidr) => full.has(cidr)));
  const value =
    free === 0
      ? 'no free address'
      : `${taken.length} of ${count(blockCount(range, size), `/${size} block`)} taken`;
  return {
    pool,
    hasFreeBlock,
    hasFreeAddress: isFull ? false : free === undefined ? undefined : true,
    row: { label: pool.cidr, value, wrong: true },
  };
}

/** The nodes that own no block, or use addresses of another's. */
function shortOfBlocks({ facts, machines, network }: Topology): Machine[] {
  const ownersKnown =
    network.blocks.length > 0 &&
    facts.all('calicoBlock').some(({ ownerUnknown, borrowed }) => !ownerUnknown && !borrowed?.length);
  const borrowers = facts
    .all('calicoBlock')
    .flatMap(({ borrowed = [] }) => borrowed.flatMap(({ node }) => machines.find(node) ?? []));
  const blockless = ownersKnown
    ? machines.nodes.filter((machine) => machine.blocks.length === 0 && !isStarting(machine))
    : [];
  return unique([...blockless, ...borrowers]);
}

const cannotStartPods = (machine: Machine, { network }: Topology) =>
  machine.pods.some(waitsForSandbox) ||
  (networkedPods(machine).length === 0 && !!agentPodOn(machine, network.agents)?.stuckOn);

function addPool(topology: Topology): Fix {
  const cidr = freeRange(topology);
  return {
    steps: [
      {
        text: 'See whether deleted pods or nodes still hold addresses. If so, `calicoctl ipam release` frees them.',
        command: 'calicoctl ipam check',
      },
      addCalicoPool(topology, 'extra-pool', cidr),
    ],
    warning: `Check ${cidr} against your LANs and VPNs first. kube-proxy masquerades Service traffic from outside its clusterCIDR.`,
    confirm: { text: 'Nodes take blocks from the new pool.', command: SHOW_BLOCKS },
  };
}

export const calicoPoolExhausted: Check = {
  id: 'calico-pool-exhausted',
  family: 'calico',
  title: 'Calico pool full',
  explanation:
    "Calico cuts its pools into blocks, and each node claims blocks as it needs them. With no block left, a node borrows single addresses from others' blocks, unless strict affinity forbids it. With no address left, no pod starts.",
  proof:
    'No enabled pool has a free address, or none has a free block for a node that needs one, or Calico logs that it could assign none. A warning while nodes borrow.',
  quietOn: ['A full pool beside one that has room', 'Every block taken, while each node has room in its own'],
  remedy: 'Release leaked addresses, or add a pool.',
  breaks: ['cni-agent-ready'],
  run(topology) {
    const { network, facts, machines } = topology;
    if (network.ipam !== 'calico') return NOT_APPLICABLE;
    const failuresOn = (machine: Machine) => podFailuresOn(machine, 'calico-pool-full');
    const failing = machines.all.filter((machine) => failuresOn(machine).length > 0);
    const disabled = new Set(facts.all('calicoPool').flatMap((pool) => (pool.disabled ? pool.cidr : [])));
    const pools = network.pools.filter(({ cidr }) => familyOf(cidr) === 4);
    if (pools.length === 0 && failing.length === 0) return needs(GET.calicoIpam);
    const usages = pools.filter(({ cidr }) => !disabled.has(cidr)).map((pool) => usageOf(pool, topology));
    if (failing.length === 0 && usages.some(({ hasFreeBlock }) => hasFreeBlock)) return [];
    const isFull = failing.length > 0 || usages.every(({ hasFreeAddress }) => hasFreeAddress === false);
    const short = shortOfBlocks(topology);
    const stuck = (isFull ? machines.all : short).filter((machine) => cannotStartPods(machine, topology));
    const starved = unique([...failing, ...stuck]).filter(({ name }) => name !== UNNAMED_HOST);
    const isBroken = isFull || starved.length > 0;
    const nodes = starved.length > 0 ? starved : short;
    if (!isBroken && nodes.length === 0) return [];
    const range =
      pools.length > 0
        ? `Calico's ${agree(pools, 'pool', 'pools')} ${list(cidrsOf(pools))} ${agree(pools, 'has', 'have')}`
        : "Calico's pools have";
    return [
      {
        subject: 'cluster',
        severity: isBroken ? 'error' : 'warning',
        nodes,
        affects: isBroken ? undefined : [],
        title: `${range} no ${isBroken ? 'address' : 'block'} left${nodes.length > 0 ? ` for ${who(nodes)}` : ''}`,
        effect: isBroken
          ? 'New pods stay in ContainerCreating, and calico-node exits where it gets no tunnel address.'
          : "Pods there borrow single addresses from other nodes' blocks. Once those run out, no pod starts.",
        compared: usages.flatMap(({ hasFreeBlock, row }) => (hasFreeBlock ? [] : row)),
        evidence: [...failing.flatMap(failuresOn).map(quoteEvent), ...pools.map(quoteRange)],
        fix: addPool(topology),
      },
    ];
  },
};
