import type { Evidence, Observation, ObservationOf } from './evidence';
import { isHostKind } from './subjects';
import { groupBy } from '@/lib/util/collections';

/** Only the collector dates its output, so these are the times of whole host reports. */
function newestReports(observations: Observation[]): Map<string | undefined, string> {
  const newest = new Map<string | undefined, string>();
  for (const { kind, origin, whole } of observations) {
    const isReport = kind === 'process' && whole;
    if (isReport && origin.time && origin.time > (newest.get(origin.host) ?? ''))
      newest.set(origin.host, origin.time);
  }
  return newest;
}

const lastLine = ({ facts }: Observation) => facts.at(-1)?.line ?? 0;

/** A pasted kubectl error is over when the API is read live, or answers further down in the same text. */
function apiAnsweredSince(failure: Observation, { sources, observations }: Evidence): boolean {
  const { source } = failure.origin;
  if (sources.find(({ id }) => id === source)?.kind !== 'file') return false;
  return (
    sources.some(({ kind }) => kind === 'kubernetes') ||
    observations.some(
      (seen) =>
        (seen.kind === 'node' || seen.kind === 'pod') &&
        seen.origin.source === source &&
        lastLine(seen) > lastLine(failure),
    )
  );
}

type Listed = ObservationOf<'node'> | ObservationOf<'pod'>;

const isListed = (seen: Observation): seen is Listed => seen.kind === 'node' || seen.kind === 'pod';

/** The Nodes or pods of one text that a whole listing further down no longer shows. */
function deletedAmong(alike: Listed[]): object[] {
  const listing = alike.findLast(({ whole, origin }) => whole && origin.line !== undefined);
  const from = listing?.origin.line;
  if (!listing || from === undefined) return [];
  const facts = alike.flatMap((seen): { name: string; namespace?: string; line?: number }[] => seen.facts);
  const remaining = new Set(facts.flatMap(({ name, line = 0 }) => (line >= from ? name : [])));
  const inScope = (namespace: string | undefined) =>
    listing.scope === undefined || namespace === listing.scope;
  return facts.filter(
    ({ name, namespace, line = from }) => line < from && !remaining.has(name) && inScope(namespace),
  );
}

function withoutDeleted(observations: Observation[]): Observation[] {
  const byText = groupBy(observations.filter(isListed), ({ kind, origin }) => `${kind} ${origin.source}`);
  const deleted = new Set([...byText.values()].flatMap(deletedAmong));
  if (deleted.size === 0) return observations;
  return observations.map((seen) =>
    isListed(seen) ? { ...seen, facts: seen.facts.filter((fact) => !deleted.has(fact)) } : seen,
  );
}

/** Leaves out what later evidence has replaced. */
export function withoutSuperseded(evidence: Evidence): Evidence {
  const newest = newestReports(evidence.observations);
  const observations = evidence.observations.filter((seen) => {
    const { kind, origin } = seen;
    if (kind === 'apiContact') return !apiAnsweredSince(seen, evidence);
    return !isHostKind(kind) || origin.time === null || origin.time >= (newest.get(origin.host) ?? '');
  });
  return { ...evidence, observations: withoutDeleted(observations) };
}
