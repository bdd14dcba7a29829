import type { Evidence, Observation, ObservationOf } from './evidence';
import { isHostKind, kindOf } from './facts';
import { groupBy } from '@/lib/util/collections';

type TimeByHost = Map<string | undefined, string>;

function newestOf(observations: Observation[]): TimeByHost {
  const newest: TimeByHost = new Map();
  for (const { origin } of observations) {
    if (origin.time && origin.time > (newest.get(origin.host) ?? '')) newest.set(origin.host, origin.time);
  }
  return newest;
}

const isOlder = ({ origin }: Observation, newest: TimeByHost): boolean =>
  origin.time !== null && origin.time < (newest.get(origin.host) ?? '');

/** Only the collector dates its output, so with a time this marks a whole host report. */
const isFullReport = ({ kind, whole }: Observation): boolean => kind === 'process' && whole;

/** Marks a report of the collector's network-only form. */
export const isNetworkReport = (seen: Observation): boolean =>
  seen.kind === 'host' && seen.facts.some(({ networkOnly }) => networkOnly);

/** Most images cannot read the tables of iptables-legacy, so only a report that did replaces those. */
const isLegacy = (seen: Observation): boolean =>
  (seen.kind === 'firewallChain' || seen.kind === 'iptablesRules') &&
  seen.facts.some(({ backend }) => backend === 'legacy');

/**
 * Keeps each host's network as its newest report of either form shows it, and the rest of its full report.
 * Hosts must have their machines' names by now: an agent goes by the Node's, and a full report by the hostname.
 */
export function withNewestNetwork(evidence: Evidence): Evidence {
  if (!evidence.observations.some(isNetworkReport)) return evidence;
  const newest = newestOf(
    evidence.observations.filter((seen) => isNetworkReport(seen) || isFullReport(seen)),
  );
  const newestLegacy = newestOf(evidence.observations.filter(isLegacy));
  const observations = evidence.observations.filter(
    (seen) => kindOf(seen.kind).agent !== 'lists' || !isOlder(seen, isLegacy(seen) ? newestLegacy : newest),
  );
  return observations.length === evidence.observations.length ? evidence : { ...evidence, observations };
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
  const newest = newestOf(evidence.observations.filter(isFullReport));
  const observations = evidence.observations.filter((seen) => {
    if (seen.kind === 'apiContact') return !apiAnsweredSince(seen, evidence);
    return !isHostKind(seen.kind) || !isOlder(seen, newest);
  });
  const left = withoutDeleted(observations);
  return left === observations && left.length === evidence.observations.length
    ? evidence
    : { ...evidence, observations: left };
}
