import { quoteEvent, type Quote, quoteValue } from '@/lib/topology/quote';
import type { EtcdAlarmFact, EventType } from '@/lib/evidence/facts';
import { unlessEnded } from '@/lib/topology/standing';
import { etcdEvents, type LogEvent, stillListed } from './log';
import type { EtcdMemberView } from './view';
import { isLater } from '@/lib/evidence/order';
import type { Topology } from '@/lib/topology/topology';
import { authorOf, memberWithId, onePerMember, membersOnMasters } from './members';

type Alarm = EtcdAlarmFact['alarm'];

const MESSAGES: Record<Alarm, EventType[]> = {
  NOSPACE: ['etcd-space-alarm', 'etcd-space-exceeded'],
  CORRUPT: ['etcd-corrupt-alarm'],
};

export interface RaisedAlarm {
  /** Empty when the alarm names no member of this cluster. */
  members: EtcdMemberView[];
  evidence: Quote[];
}

/** A log may be old, so a list of alarms overrules it. A command that failed after that list does not. */
function stillLogged({ facts }: Topology, type: Alarm): LogEvent[] {
  const listing = facts.wholeListing('etcdAlarm');
  const disarmed = etcdEvents(facts, 'etcd-alarm-disarmed');
  return etcdEvents(facts, ...MESSAGES[type])
    .filter(({ origin, values }) => !listing || (values?.client !== undefined && isLater(origin, listing)))
    .flatMap((event) => unlessEnded(event, disarmed) ?? []);
}

function raisedBy(topology: Topology, event: LogEvent): EtcdMemberView[] {
  const named = memberWithId(topology, event.subject);
  if (named) return [named];
  return event.type === 'etcd-space-alarm' ? [authorOf(topology, event)] : [];
}

export function raisedAlarm(topology: Topology, type: Alarm): RaisedAlarm | undefined {
  const { facts, etcd } = topology;
  const listed = stillListed(facts, 'etcdAlarm').filter(({ alarm }) => alarm === type);
  const logged = stillLogged(topology, type);
  if (listed.length + logged.length === 0) return undefined;
  const members = onePerMember([
    ...listed.flatMap(({ memberId }) => memberWithId(topology, memberId) ?? []),
    ...logged.flatMap((event) => raisedBy(topology, event)),
  ]);
  const quotes = listed.map(({ origin, memberId }) => ({
    ...quoteValue(origin, 'etcd alarms', `member ${memberId}`, type),
    doubt: null,
  }));
  const candidates = etcd.members.length > 0 ? etcd.members : membersOnMasters(topology);
  return {
    members: members.length === 0 && candidates.length === 1 ? candidates : members,
    evidence: [...quotes, ...logged.map(quoteEvent)],
  };
}

export const alarmsWereRead = ({ facts }: Topology): boolean => facts.wholeListing('etcdAlarm') !== undefined;
