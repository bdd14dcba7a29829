import { compareRanges, contains, formatRange, toRange, type Range, type RangeLike } from './range';
import type { NonEmpty } from '@/lib/util/collections';

/** Sorts items into runs, each led by a range that encloses the rest of its run. */
export function nestedRuns<T>(items: readonly T[], rangeOf: (item: T) => RangeLike): NonEmpty<T>[] {
  const sorted = items
    .map((item) => ({ item, range: toRange(rangeOf(item)) }))
    .sort((a, b) => compareRanges(a.range, b.range));
  const runs: { outer: Range; items: NonEmpty<T> }[] = [];
  for (const { item, range } of sorted) {
    const run = runs.at(-1);
    if (run && contains(run.outer, range)) run.items.push(item);
    else runs.push({ outer: range, items: [item] });
  }
  return runs.map((run) => run.items);
}

export interface Gap {
  first: string;
  last: string;
  blocks: number;
}

/** The stretches of `pool`, in whole blocks of length `bits`, that nothing in `taken` touches. */
export function freeBlocks(pool: RangeLike, bits: number, taken: readonly string[]): Gap[] {
  const whole = toRange(pool);
  if (bits < whole.bits) return [];
  const size = (whole.last - whole.first + 1n) >> BigInt(bits - whole.bits);
  if (size === 0n) return [];
  const block = (first: bigint) => formatRange({ ...whole, first, bits });
  const gaps: Gap[] = [];
  let next = whole.first;
  const freeUpTo = (end: bigint) => {
    const blocks = ((end > whole.last ? whole.last + 1n : end) - next) / size;
    if (blocks > 0n)
      gaps.push({ first: block(next), last: block(next + (blocks - 1n) * size), blocks: Number(blocks) });
  };
  for (const used of taken.map(toRange).sort(compareRanges)) {
    if (used.family !== whole.family || used.last < next) continue;
    freeUpTo(used.first);
    next = (used.last / size + 1n) * size;
  }
  freeUpTo(whole.last + 1n);
  return gaps;
}
