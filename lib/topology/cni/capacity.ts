import { freeBlocks } from '@/lib/net/blocks';
import { blockCount, familyOf, type Family } from '@/lib/net/range';
import type { Block, Pool } from './pod-network';
import type { NodeMachine } from '@/lib/topology/machines';
import { cidrsOf, DEFAULT_NODE_MASK } from '@/lib/topology/range-settings';
import type { Topology } from '@/lib/topology/topology';
import { isNonEmpty, namesOf, sum, type NonEmpty } from '@/lib/util/collections';

export interface Capacity {
  pools: NonEmpty<Pool>;
  blockSize: number;
  total: number;
  free: number;
}

/** The Nodes that are known to hold no block, or none of this family. */
export function nodesWithoutBlock({ machines }: Topology, family?: Family): NodeMachine[] {
  const counts = ({ cidr }: Block) => family === undefined || familyOf(cidr) === family;
  return machines.nodes.filter(({ node, blocks }) => node.podCidrs !== undefined && !blocks.some(counts));
}

type Named = { name: string };

/** The nodes whose podCIDR is not in the evidence, and that do not complain of having none. */
function unseenHolders({ machines }: Topology, waiting: Named[]): number {
  const names = new Set(namesOf(waiting));
  return machines.nodes.filter(({ name, node }) => !node.podCidrs && !names.has(name)).length;
}

/** How many node blocks of one family there are, for the IPAMs that give each node exactly one. */
export function capacityOf(topology: Topology, family: Family, waiting: Named[] = []): Capacity | undefined {
  const { network, ranges } = topology;
  const allocatesFrom = ({ cidr }: Pool) =>
    network.ipam !== 'podCIDR' ||
    ranges.cluster.length === 0 ||
    ranges.cluster.some((range) => range.cidr === cidr);
  const pools = network.pools.filter((pool) => familyOf(pool.cidr) === family && allocatesFrom(pool));
  const isShort = waiting.length > 0 && network.ipam === 'podCIDR';
  const blockSize = pools[0]?.blockSize ?? (isShort ? DEFAULT_NODE_MASK[family] : null);
  if (!isNonEmpty(pools) || blockSize === null) return undefined;
  // The controller manager withholds the service range, and flannel skips its network's first subnet.
  const withheld = {
    podCIDR: cidrsOf(ranges.services),
    'flannel-etcd': pools.map(({ cidr }) => cidr.replace(/\d+$/, String(blockSize))),
  };
  const taken = [
    ...cidrsOf(network.blocks),
    ...(network.ipam === 'podCIDR' || network.ipam === 'flannel-etcd' ? withheld[network.ipam] : []),
  ];
  const free = sum(
    pools.flatMap(({ cidr }) => freeBlocks(cidr, blockSize, taken).map(({ blocks }) => blocks)),
  );
  return {
    pools,
    blockSize,
    total: sum(pools.map(({ cidr }) => blockCount(cidr, blockSize))),
    free: Math.max(0, free - (isShort ? unseenHolders(topology, waiting) : 0)),
  };
}

export const isExhausted = (topology: Topology, waiting: Named[]): boolean =>
  ([4, 6] as const).some((family) => capacityOf(topology, family, waiting)?.free === 0);
