import type { Quote } from '@/lib/topology/quote';
import { isLost, majorityOf, votersOf } from './health';
import { votersAsked } from './log';
import { commits, isStalled, storageReady } from './outage';
import { declaredOn } from './settings';
import type { Quorum } from './view';
import type { Topology } from '@/lib/topology/topology';

/** Whether something shows that etcd has a majority. */
export const holdsQuorum = ({ facts, etcd }: Topology): boolean => etcd.quorum?.held ?? commits(facts);

/** The API server's word that it cannot use its storage, if it gave that. */
export function storageComplaint({ facts }: Topology): Quote | undefined {
  const contact = facts.one('apiContact');
  if (!contact || storageReady(facts) !== false) return undefined;
  if (facts.wholeListing('node')?.time === contact.origin.time) return undefined;
  const text = 'It answers, but reads no object, and its own check of etcd fails.';
  return { origin: contact.origin, subject: contact.server, text };
}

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
