import { quoteEvent, type Quote } from '@/lib/topology/quote';
import type { EtcdAlarmFact, EventType } from '@/lib/evidence/facts';
import { etcdEvents, type LogEvent } from './log';
import type { EtcdMemberView } from './view';
import { isLater } from '@/lib/evidence/order';
import { isMaster } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { authorOf, memberOn, memberWithId, onePerMember } from './members';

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
  return etcdEvents(facts, ...MESSAGES[type]).filter(({ origin, values }) => {
    if (disarmed.some((event) => isLater(event.origin, origin))) return false;
    return !listing || (values?.client !== undefined && isLater(origin, listing));
  });
}

function raisedBy(topology: Topology, event: LogEvent): EtcdMemberView[] {
  const named = memberWithId(topology, event.subject);
  if (named) return [named];
  return event.type === 'etcd-space-alarm' ? [authorOf(topology, event)] : [];
}

function onlyMember(topology: Topology): EtcdMemberView[] {
  const { etcd, machines, facts } = topology;
  if (etcd.members.length > 0) return etcd.members.length === 1 ? etcd.members : [];
  const masters = facts.wholeListing('node') ? machines.nodes.filter(isMaster) : [];
  return masters.length === 1 ? masters.map(({ name, origin }) => memberOn(topology, name, origin)) : [];
}

export function raisedAlarm(topology: Topology, type: Alarm): RaisedAlarm | undefined {
  const { facts } = topology;
  const listing = facts.wholeListing('etcdAlarm');
  const listed = facts
    .all('etcdAlarm')
    .filter(({ alarm, origin }) => alarm === type && !(listing && isLater(listing, origin)));
  const logged = stillLogged(topology, type);
  if (listed.length + logged.length === 0) return undefined;
  const members = onePerMember([
    ...listed.flatMap(({ memberId }) => memberWithId(topology, memberId) ?? []),
    ...logged.flatMap((event) => raisedBy(topology, event)),
  ]);
  const quotes = listed.map(({ origin, memberId }) => ({
    origin,
    subject: 'etcd alarms',
    text: `member ${memberId}: ${type}`,
    mark: type,
  }));
  return {
    members: members.length > 0 ? members : onlyMember(topology),
    evidence: [...quotes, ...logged.map(quoteEvent)],
  };
}

export const alarmsWereRead = ({ facts }: Topology): boolean => facts.wholeListing('etcdAlarm') !== undefined;
