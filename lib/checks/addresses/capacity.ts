import { freeBlocks } from '@/lib/net/blocks';
import { blockCount, familyOf, type Family } from '@/lib/net/range';
import type { Pool } from '@/lib/topology/cni/pod-network';
import type { NodeMachine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, isNonEmpty, sum, type NonEmpty } from '@/lib/util/collections';

export interface Capacity {
  pools: NonEmpty<Pool>;
  blockSize: number;
  total: number;
  free: number;
}

/** The Nodes that are known to hold no block, or none of this family. */
export function nodesWithoutBlock({ machines, network }: Topology, family?: Family): NodeMachine[] {
  const blocks = network.blocks.filter(({ cidr }) => family === undefined || familyOf(cidr) === family);
  const holders = groupBy(blocks, ({ machine }) => machine);
  return machines.nodes.filter((machine) => machine.node.podCidrs !== undefined && !holders.has(machine));
}

/** How many node blocks of one family there are, for the IPAMs that give each node exactly one. */
export function capacityOf({ network, ranges }: Topology, family: Family): Capacity | undefined {
  const allocatesFrom = ({ cidr }: Pool) =>
    network.ipam !== 'podCIDR' ||
    ranges.cluster.length === 0 ||
    ranges.cluster.some((range) => range.cidr === cidr);
  const pools = network.pools.filter((pool) => familyOf(pool.cidr) === family && allocatesFrom(pool));
  if (!isNonEmpty(pools) || pools[0].blockSize === null) return undefined;
  const { blockSize } = pools[0];
  // The controller manager withholds the service range, and flannel skips its network's first subnet.
  const withheld = {
    podCIDR: ranges.services.map(({ cidr }) => cidr),
    'flannel-etcd': pools.map(({ cidr }) => cidr.replace(/\d+$/, String(blockSize))),
  };
  const taken = [
    ...network.blocks.map(({ cidr }) => cidr),
    ...(network.ipam === 'podCIDR' || network.ipam === 'flannel-etcd' ? withheld[network.ipam] : []),
  ];
  return {
    pools,
    blockSize,
    total: sum(pools.map(({ cidr }) => blockCount(cidr, blockSize))),
    free: sum(pools.flatMap(({ cidr }) => freeBlocks(cidr, blockSize, taken).map(({ blocks }) => blocks))),
  };
}

export const isExhausted = (topology: Topology): boolean =>
  ([4, 6] as const).some((family) => capacityOf(topology, family)?.free === 0);
