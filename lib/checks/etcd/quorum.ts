import { commits, isLost, isStalled, majorityOf, votersOf } from '@/lib/topology/etcd-health';
import { votersAsked } from '@/lib/topology/etcd-log';
import { declaredOn } from '@/lib/topology/etcd-settings';
import type { Quorum } from '@/lib/topology/etcd-view';
import type { Topology } from '@/lib/topology/topology';

export type Majority = Pick<Quorum, 'voters' | 'needed'>;

/** The majority that etcd lacks, if it lacks one. Without a member list, the voters are those that anything tells of. */
export function missingMajority({ facts, etcd }: Topology): Majority | undefined {
  if (etcd.quorum) return etcd.quorum.held === false ? etcd.quorum : undefined;
  const seen = votersOf(etcd.members);
  const lost = seen.filter(isLost).length;
  const declared = seen.map(
    ({ machine }) => new Set(declaredOn(facts, machine).map(({ name }) => name)).size,
  );
  const voters = Math.max(seen.length, lost + 1, votersAsked(facts), ...declared);
  const needed = majorityOf(voters);
  const tooFew = lost > 1 && voters - lost < needed && !commits(facts);
  return tooFew || isStalled(facts) ? { voters, needed } : undefined;
}
