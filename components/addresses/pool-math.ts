import type { Gap } from '@/lib/net/blocks';
import { compareRanges, toRange } from '@/lib/net/range';
import type { AddressBlock, AddressPool } from '@/lib/report/report';
import { sum } from '@/lib/util/collections';
import { count, formatNumber } from '@/lib/util/words';

const PRECISION = 1_000_000n;

/** An IPv6 pool can hold more blocks than is worth reading as digits. */
export const formatBlocks = (blocks: number): string =>
  blocks < 1e9 ? formatNumber(blocks) : 'over a billion';

export const freeBlocksIn = ({ free }: AddressPool): number | null =>
  free && sum(free.map(({ blocks }) => blocks));

export function usageInWords(pool: AddressPool): string {
  // The evidence may simply not show who holds what.
  if (pool.blocks.length === 0) return 'No node’s block was seen';
  const free = freeBlocksIn(pool);
  const held = `${count(pool.blocks.length, 'block')} held`;
  return free === null ? held : `${held}, ${formatBlocks(free)} free, each a /${pool.blockSize}`;
}

/** Where a block lies in its pool, as fractions of the pool. */
export function positionIn(pool: string, block: string): { start: number; length: number } {
  const [whole, part] = [toRange(pool), toRange(block)];
  const size = whole.last - whole.first + 1n;
  const fraction = (addresses: bigint) => Number((addresses * PRECISION) / size) / Number(PRECISION);
  return { start: fraction(part.first - whole.first), length: fraction(part.last - part.first + 1n) };
}

/** Held blocks and free stretches together, in address order. */
export function stretchesOf({ blocks, free }: AddressPool): (AddressBlock | Gap)[] {
  const startOf = (stretch: AddressBlock | Gap) => ('cidr' in stretch ? stretch.cidr : stretch.first);
  return [...blocks, ...(free ?? [])].sort((a, b) => compareRanges(startOf(a), startOf(b)));
}
