import type { JoinSummary, Newcomer } from '@/lib/join/types';
import type { Refused } from '@/lib/server/errors';
import type { ClusterIdentity } from '@/lib/store/cluster-store';
import type { JoinRecord, StoredToken } from '@/lib/store/join-store';
import { newId } from '@/lib/store/rows';
import { isPresent } from '@/lib/util/collections';

export const now = (): string => new Date().toISOString();

export function newRecord(cluster: string, identity: ClusterIdentity, newcomer: Newcomer): JoinRecord {
  return {
    id: newId(),
    cluster,
    identity,
    newcomer,
    state: 'draft',
    step: newcomer.replaces ? 'replace' : 'cluster',
    createdAt: now(),
    issued: null,
    ranAt: null,
    endedAt: null,
    hostSkipped: false,
    confirmed: [],
    assessment: {
      clusterReadiness: { requirements: [], quorum: null },
      hostReadiness: null,
      ports: [],
      replacement: null,
    },
    afterwards: [],
    token: null,
    strayTokens: [],
    stages: [],
    snapshots: { before: null, after: null },
  };
}

export function summaryOf({ id, cluster, newcomer, state, createdAt, endedAt }: JoinRecord): JoinSummary {
  return { id, cluster, ...newcomer, state, createdAt, endedAt };
}

export const isOpen = ({ state }: JoinRecord): boolean => state === 'draft' || state === 'joining';

export function whyEnded(record: JoinRecord): Refused | undefined {
  if (isOpen(record)) return undefined;
  const { name } = record.newcomer;
  const message =
    record.state === 'joined' ? `${name} has already joined.` : `The join of ${name} was cancelled.`;
  return { refused: 'wrong-state', message };
}

export const tokensOf = ({ token, strayTokens }: JoinRecord): StoredToken[] =>
  [...strayTokens, token].filter(isPresent);

export const hasExpired = ({ expiresAt }: StoredToken): boolean => Date.parse(expiresAt) < Date.now();

/** It is in the cluster, or may be. The life of an operator's token starts only when it is made. */
export function isOutstanding(token: StoredToken): boolean {
  if (token.managed) return !token.deleted;
  return token.state === 'signed' || (token.state === 'unmade' && !hasExpired(token));
}

export const needsWatching = (record: JoinRecord): boolean =>
  record.state === 'joining' || tokensOf(record).some(isOutstanding);
