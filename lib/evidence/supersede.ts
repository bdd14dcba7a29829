import type { Evidence, Observation } from './evidence';
import { isHostKind } from './subjects';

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

/** Leaves out what later evidence has replaced. */
export function withoutSuperseded(evidence: Evidence): Evidence {
  const newest = newestReports(evidence.observations);
  const observations = evidence.observations.filter((seen) => {
    const { kind, origin } = seen;
    if (kind === 'apiContact') return !apiAnsweredSince(seen, evidence);
    return !isHostKind(kind) || origin.time === null || origin.time >= (newest.get(origin.host) ?? '');
  });
  return { ...evidence, observations };
}
