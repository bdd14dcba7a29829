import type { Evidence, Observation, SourceState } from '@/lib/evidence/evidence';
import { FactIndex } from '@/lib/evidence/fact-index';
import type { FactKind } from '@/lib/evidence/facts';
import { isPresent } from '@/lib/util/collections';

/** These say how a contact went, which only the present read can tell. */
const CONTACTS: FactKind[] = ['apiContact', 'etcdEndpoint'];

export const clusterUidIn = (evidence: Evidence): string | undefined =>
  new FactIndex(evidence).one('cluster')?.uid;

function isUnread(earlier: Observation, source: SourceState, fresh: Evidence): boolean {
  if (source.state !== 'failed' && source.state !== 'partial') return false;
  return !fresh.observations.some(({ kind, origin }) => kind === earlier.kind && origin.source === source.id);
}

export function withStandIns(fresh: Evidence, earlier: Evidence): Evidence {
  const [uid, earlierUid] = [clusterUidIn(fresh), clusterUidIn(earlier)];
  if (uid && earlierUid && uid !== earlierUid) return fresh;
  const standInsFor = (source: SourceState) =>
    earlier.observations.filter(
      (seen) =>
        seen.origin.source === source.id && !CONTACTS.includes(seen.kind) && isUnread(seen, source, fresh),
    );
  return {
    sources: fresh.sources.map((source) => {
      const [staleSince] = standInsFor(source)
        .map(({ origin }) => origin.time)
        .filter(isPresent)
        .sort();
      return staleSince ? { ...source, staleSince } : source;
    }),
    observations: [...fresh.sources.flatMap(standInsFor), ...fresh.observations],
  };
}
