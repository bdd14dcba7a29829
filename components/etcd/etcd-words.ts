import type { Tone } from '@/components/ui/tone';
import type { EtcdMemberView, Quorum } from '@/lib/topology/etcd/view';
import { count } from '@/lib/util/words';

export function memberRole({ id, leader, learner, state }: EtcdMemberView): string {
  if (leader) return 'leader';
  if (learner) return 'learner';
  // Only etcd itself says who leads, and it gives every member's id.
  return id !== null && state === 'healthy' ? 'follower' : 'member';
}

export function memberState(member: EtcdMemberView): { tone: Tone; word: string } {
  if (member.state === 'down') return { tone: 'error', word: 'down' };
  if (member.state === 'unstarted') return { tone: 'warning', word: 'never started' };
  if (member.alarms.length > 0) return { tone: 'error', word: member.alarms.join(', ') };
  if (member.state === 'unknown')
    return { tone: 'unknown', word: member.leader ? 'leader, unchecked' : 'health unknown' };
  return { tone: 'ok', word: memberRole(member) };
}

export function quorumState({ voters, needed, healthy, held, survives }: Quorum): {
  tone: Tone;
  text: string;
} {
  const up = `${healthy} of ${voters} up`;
  if (held === null) return { tone: 'unknown', text: `${count(voters, 'voter')}, quorum not known` };
  if (!held) return { tone: 'error', text: `quorum lost, ${up}, needs ${needed}` };
  if (survives === null) return { tone: 'unknown', text: `quorum held, ${healthy} of ${voters} seen up` };
  const margin = survives === 0 ? 'no failure' : count(survives, 'failure');
  return { tone: healthy < voters ? 'warning' : 'ok', text: `${up}, survives ${margin}` };
}
