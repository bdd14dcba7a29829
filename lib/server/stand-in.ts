import type { Evidence, Observation, SourceState } from '@/lib/evidence/evidence';
import { FactIndex } from '@/lib/evidence/fact-index';
import { kindOf } from '@/lib/evidence/facts';
import { refusalsIn } from '@/lib/sources/etcd/ownership';
import type { ClusterTarget } from '@/lib/sources/target';
import { isPresent } from '@/lib/util/collections';

/** Judged against fresh Nodes, old pods would soon raise false alarms. */
const BESIDE_FRESH_MS = 10 * 60_000;

export const clusterUidIn = (evidence: Evidence): string | undefined =>
  new FactIndex(evidence).one('cluster')?.uid;

const observationsOf = ({ observations }: Evidence, source: SourceState) =>
  observations.filter(({ origin }) => origin.source === source.id);

function replaces(fresh: Observation, earlier: Observation): boolean {
  if (fresh.origin.locator === earlier.origin.locator) return true;
  const coversScope = fresh.scope === undefined || fresh.scope === earlier.scope;
  return fresh.kind === earlier.kind && fresh.whole && coversScope;
}

function hasNewProblem(source: SourceState, before: SourceState): boolean {
  return source.problems.some(
    ({ code, subject }) => !before.problems.some((old) => old.code === code && old.subject === subject),
  );
}

function standInsFor(source: SourceState, fresh: Evidence, earlier: Evidence): Observation[] {
  const before = earlier.sources.find(({ id }) => id === source.id);
  if (!before || (source.state !== 'failed' && source.state !== 'partial')) return [];
  // What was read of an etcd before it proved to be another cluster's is not this one's either.
  if (refusalsIn(source).length > 0) return [];
  const readNow = observationsOf(fresh, source);
  const missing = observationsOf(earlier, source).filter(
    (seen) => kindOf(seen.kind).live !== 'contacts' && !readNow.some((now) => replaces(now, seen)),
  );
  if (source.state === 'failed') return missing;
  const recent = missing.filter(
    ({ origin }) => Date.parse(source.readAt ?? '') - Date.parse(origin.time ?? '') <= BESIDE_FRESH_MS,
  );
  if (hasNewProblem(source, before)) return recent;
  // What could be read last time, in spite of the same problems, is missing because it was deleted.
  return recent.filter(({ origin }) => (origin.time ?? '') < (before.readAt ?? ''));
}

/** Fills in what could not be read now from the same cluster's earlier evidence, and marks those sources stale. */
export function withStandIns(fresh: Evidence, earlier: Evidence): Evidence {
  const [uid, earlierUid] = [clusterUidIn(fresh), clusterUidIn(earlier)];
  if (uid && earlierUid && uid !== earlierUid) return fresh;

  const filled = fresh.sources.map((source) => {
    const standIns = standInsFor(source, fresh, earlier);
    const times = standIns.map(({ origin }) => origin.time).filter(isPresent);
    const [staleSince] = times.sort();
    return { source: staleSince ? { ...source, staleSince } : source, standIns };
  });
  return {
    sources: filled.map(({ source }) => source),
    observations: [...filled.flatMap(({ standIns }) => standIns), ...fresh.observations],
  };
}

/** What a cluster's sources have said while its first read is still under way. */
export function unanswered({ kubernetes, etcd }: ClusterTarget): Evidence {
  const silent = (kind: 'kubernetes' | 'etcd', label: string): SourceState => {
    const problems = [{ code: 'timeout' as const, message: 'It has not answered yet.' }];
    return { id: kind, kind, label, state: 'failed', readAt: null, problems };
  };
  const sources = [kubernetes && silent('kubernetes', 'Kubernetes API'), etcd && silent('etcd', 'etcd')];
  return { sources: sources.filter(isPresent), observations: [] };
}
