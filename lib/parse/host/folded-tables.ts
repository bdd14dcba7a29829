/** Tables with an entry for every peer are kept as digests, whether the collector folded them or they came whole. */
import type { Observation, ObservationOf } from '@/lib/evidence/evidence';
import type { FactTypes, PeerTable, TableDigestFact } from '@/lib/evidence/facts';
import { MOST_UNFOLDED, NO_MAC, OWN_ADDRESS, VTEP_DEVICE } from '@/lib/evidence/facts/host-network';
import { isSketch, Sketch, type Row } from '@/lib/evidence/sketch';
import { familyOf } from '@/lib/net/range';
import type { Format } from '@/lib/parse/format';
import { groupBy, shared, type NonEmpty } from '@/lib/util/collections';
import { integerOf, matching } from './lines';

const MOST_EXAMPLES = 16;

const FOLDED =
  /^folded (?<table>route|neighbour|fdb) dev (?<device>\S{1,32}) family (?<family>[46])(?: bits (?<bits>\d{1,3}))? count (?<count>\d{1,9})(?: digest(?<sketch>.*))?$/;

export const foldedTables: Format = {
  name: 'folded table',
  read(section, found) {
    if (!section.raw.includes('folded ')) return;
    for (const { line, groups } of matching(found.unread, FOLDED)) {
      const { table, device = '', family, bits, count } = groups;
      const sketch = groups.sketch?.trim();
      const isIntact = sketch !== undefined && isSketch(sketch);
      if (sketch !== undefined && !isIntact)
        found.problem(`the digest of ${device}'s entries is damaged`, line, 'Copy the report as a file.');
      const digest: TableDigestFact = {
        table: table as PeerTable,
        device,
        family: family === '6' ? 6 : 4,
        bits: integerOf(bits),
        count: Number(count),
        sketch: isIntact ? sketch : null,
      };
      found.add('tableDigest', digest, line);
    }
  },
};

type Sort = Omit<TableDigestFact, 'count' | 'sketch'>;

interface Foldable {
  fact: { line?: number; mtu?: number };
  sort: Sort;
  row: Row;
}

const FOLDABLE: { [T in PeerTable]: (fact: FactTypes[T]) => Omit<Foldable, 'fact'> | undefined } = {
  route({ to, via, device, source, type, table }) {
    const [address = '', bits] = to.split('/');
    const family = familyOf(to);
    if (!via || !device || type || table || bits === '0' || familyOf(via) !== family) return undefined;
    const sort = { table: 'route', device, family, bits: Number(bits) } as const;
    return { sort, row: [address, via === source ? OWN_ADDRESS : via] };
  },
  neighbour: ({ ip, device, mac }) => ({
    sort: { table: 'neighbour', device, family: familyOf(ip) },
    row: [ip, mac ?? NO_MAC],
  }),
  fdb: ({ mac, device, to }) => ({ sort: { table: 'fdb', device, family: familyOf(to) }, row: [mac, to] }),
};

/** Checks that ask what kind of entries a host has read these: one for each MTU, and those that may be a fault. */
function examplesOf(entries: Foldable[], telling: Set<string | undefined>): Foldable[] {
  const firsts = new Set([...groupBy(entries, ({ fact }) => fact.mtu ?? 0).values()].map(([first]) => first));
  return entries.filter((entry) => firsts.has(entry) || telling.has(entry.row[1])).slice(0, MOST_EXAMPLES);
}

function fold(alike: NonEmpty<Foldable>, gateways: Set<string | undefined>) {
  const [{ sort }] = alike;
  const { table, device, family } = sort;
  const entries = [...new Map(alike.map((entry) => [entry.row[0], entry])).values()];
  const rows = entries.map(({ row }) => row);
  const isSummed = family === 4 && (table === 'route' || VTEP_DEVICE.test(device));
  const repeated =
    isSummed && table === 'neighbour' ? shared(rows, ([, mac]) => (mac === NO_MAC ? null : mac)) : [];
  const sketch = isSummed ? new Sketch(table, rows).toString() : null;
  return {
    examples: examplesOf(entries, new Set([...gateways, ...repeated.map(([mac]) => mac)])),
    digest: { ...sort, count: rows.length, sketch, line: alike.at(-1)?.fact.line },
  };
}

function foldListing<T extends PeerTable>(seen: ObservationOf<T>): Observation[] {
  const facts: (FactTypes[T] & { line?: number; to?: string; via?: string })[] = seen.facts;
  const gateways = new Set(facts.flatMap(({ to, via }) => (to?.endsWith('/0') ? via : [])));
  const foldable = facts.flatMap((fact): Foldable[] => {
    const entry = FOLDABLE[seen.kind](fact);
    return entry ? [{ ...entry, fact }] : [];
  });
  const sorts = groupBy(foldable, ({ sort }) => `${sort.device} ${sort.family} ${sort.bits}`);
  const large = [...sorts.values()].filter(({ length }) => length > MOST_UNFOLDED);
  if (large.length === 0) return [seen as Observation];
  const folded = large.map((alike) => fold(alike, gateways));
  const dropped = new Set(large.flat().map(({ fact }) => fact));
  for (const { examples } of folded) for (const { fact } of examples) dropped.delete(fact);
  return [
    { ...seen, facts: facts.filter((fact) => !dropped.has(fact)) } as Observation,
    { kind: 'tableDigest', origin: seen.origin, whole: false, facts: folded.map(({ digest }) => digest) },
  ];
}

/** Does for a whole table what lib/collector/parts/tables.sh does on the host. */
export const foldLargeTables = (observations: Observation[]): Observation[] =>
  observations.flatMap((seen) =>
    (seen.kind === 'route' || seen.kind === 'neighbour' || seen.kind === 'fdb') &&
    seen.facts.length > MOST_UNFOLDED
      ? foldListing<PeerTable>(seen)
      : seen,
  );
