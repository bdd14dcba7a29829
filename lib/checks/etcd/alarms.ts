import type { Quote } from '@/lib/checks/finding';
import type { EtcdAlarmFact } from '@/lib/evidence/facts';
import type { EtcdMemberView } from '@/lib/topology/etcd-view';
import type { Topology } from '@/lib/topology/topology';

export const ALARM_LIST = 'etcdctl alarm list';

export interface RaisedAlarm {
  /** Empty when the alarm names no member of this cluster. */
  members: EtcdMemberView[];
  evidence: Quote[];
}

export function raisedAlarm(
  { facts, etcd }: Topology,
  type: EtcdAlarmFact['alarm'],
): RaisedAlarm | undefined {
  const raised = facts.all('etcdAlarm').filter(({ alarm }) => alarm === type);
  if (raised.length === 0) return undefined;
  return {
    members: etcd.members.filter(({ alarms }) => alarms.includes(type)),
    evidence: raised.map(({ origin, memberId }) => ({
      origin,
      subject: 'etcd alarms',
      text: `member ${memberId}: ${type}`,
      mark: type,
    })),
  };
}

export const alarmsWereRead = ({ facts }: Topology): boolean => facts.wholeListing('etcdAlarm') !== undefined;
