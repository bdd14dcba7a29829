import type { Known } from '@/lib/evidence/known';
import type { Topology } from '@/lib/topology/topology';
import { stalledAt, type Stalled } from './attempts';

/** A join that found no signature for its token, and did not get past that. */
export interface Unsigned extends Stalled {
  /** What the cluster says of the token, if that was seen. */
  token: Known<'bootstrapToken'> | undefined;
}

/** Leaves out a join whose token has been signed since. */
export function unsignedJoins(topology: Topology): Unsigned[] {
  const { facts } = topology;
  const tokens = new Map(facts.all('bootstrapToken').map((token) => [token.id, token]));
  const signed = facts.one('cluster')?.signedTokens ?? [];
  return stalledAt(topology, 'join-token-unsigned')
    .filter(({ event }) => !signed.includes(event.subject ?? ''))
    .map((join) => ({ ...join, token: tokens.get(join.event.subject ?? '') }));
}

/** Whether the cluster should have signed it. */
export const isUsable = ({ expired, signs }: Known<'bootstrapToken'>): boolean => !expired && signs !== false;
