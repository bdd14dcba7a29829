import type { Known } from '@/lib/evidence/known';
import type { Machine } from '@/lib/topology/machines';
import type { ClusterView } from '@/lib/topology/cluster-view';
import { stalledOn, type Stalled } from './attempts';

/** A join that found no signature for its token, and did not get past that. */
export interface Unsigned extends Stalled {
  /** What the cluster says of the token, if that was seen. */
  token: Known<'bootstrapToken'> | undefined;
}

/** Leaves out a join whose token has been signed since. */
export function unsignedOn(machine: Machine, { facts }: ClusterView): Unsigned | undefined {
  const join = stalledOn(machine, 'join-token-unsigned');
  if (!join || facts.one('cluster')?.signedTokens?.includes(join.event.subject ?? '')) return undefined;
  return { ...join, token: facts.all('bootstrapToken').find(({ id }) => id === join.event.subject) };
}

/** Whether the cluster should have signed it. */
export const isUsable = ({ expired, signs }: Known<'bootstrapToken'>): boolean => !expired && signs !== false;
