import type { Evidence } from '@/lib/evidence/evidence';
import type { TableDigestFact } from '@/lib/evidence/facts';
import { noiseSketch, Sketch, type Row } from '@/lib/evidence/sketch';
import { foldedTablesIn, UNREAD, type FoldedTable, type SharedRows } from '@/lib/topology/links/unfold';
import { buildTopology } from '@/lib/topology/topology';
import type { Keyed } from './keyed';

type Replace = (text: string) => string;

function replaced(rows: [string, string | null | undefined][], { bits }: TableDigestFact, replace: Replace) {
  // The first address of a range has another pseudonym than the same address alone.
  const keyOf = (key: string) =>
    bits === undefined ? replace(key) : replace(`${key}/${bits}`).replace(/\/.*/, '');
  return rows.flatMap(([key, value]): Row[] => (value ? [[keyOf(key), replace(value)]] : []));
}

/**
 * Addresses and MACs can be read back from a sketch, so each is made again from its rows' pseudonyms. Rows that could
 * not be read become noise, which is the same for tables that share them.
 */
export function sketchReplacer(original: Evidence, replace: Replace, keyed: Keyed): Replace {
  const isFolded = original.observations.some(({ kind }) => kind === 'tableDigest');
  const tables = isFolded ? foldedTablesIn(buildTopology(original)) : [];
  const bySketch = new Map(tables.map((table) => [table.digest.sketch, table]));
  const noise = (seed: string) => noiseSketch((cell) => keyed(`${cell} ${seed}`));
  const sharedSketches = new Map<SharedRows, string>();

  function sharedSketch({ digest, shared }: FoldedTable): string {
    const known = sharedSketches.get(shared);
    if (known) return known;
    const sketch = new Sketch(digest.table, replaced([...shared.rows], digest, replace));
    if (!shared.complete) sketch.addSketch(noise(shared.id));
    sharedSketches.set(shared, sketch.toString());
    return sketch.toString();
  }

  return (text) => {
    const table = bySketch.get(text);
    if (!table || table.shared === UNREAD) return noise(keyed(text));
    const { digest, shared, own } = table;
    const overridden = [...own.keys()].map((key): [string, string | null | undefined] => [
      key,
      shared.rows.get(key),
    ]);
    return new Sketch(digest.table, replaced([...own], digest, replace))
      .add(replaced(overridden, digest, replace), -1)
      .addSketch(sharedSketch(table))
      .toString();
  };
}
