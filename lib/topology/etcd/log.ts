/** What the logs of members and of their clients say, less what has since been put right. */
import type { Origin } from '@/lib/evidence/evidence';
import type { FactIndex } from '@/lib/evidence/fact-index';
import type { HostFacts } from '@/lib/evidence/host-facts';
import type { EventType } from '@/lib/evidence/facts';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import type { Known } from '@/lib/evidence/known';
import { eventsOn } from '@/lib/topology/host';
import { allStanding, unlessEnded } from '@/lib/topology/standing';
import { isLater, newestOf } from '@/lib/evidence/order';

export type LogEvent = Known<'event'>;

export const speakerOf = ({ origin }: LogEvent): string => origin.host ?? UNNAMED_HOST;

export const etcdEvents = (facts: FactIndex, ...types: EventType[]): LogEvent[] =>
  facts.all('event').filter(({ type }) => types.includes(type));

/** Those after which their member did not go on to serve. */
export const unrecovered = (facts: FactIndex, ...types: EventType[]): LogEvent[] =>
  allStanding(facts, types, 'etcd-serving');

/** Without those that a later whole list no longer shows. */
export function stillListed<K extends 'etcdMember' | 'etcdAlarm'>(facts: FactIndex, kind: K): Known<K>[] {
  const listing = facts.wholeListing(kind);
  return facts.all(kind).filter(({ origin }) => !(listing && isLater(listing, origin)));
}

function hasLeft(facts: FactIndex, peer: string, since: Origin): boolean {
  if (etcdEvents(facts, 'etcd-member-removed').some(({ subject }) => subject === peer)) return true;
  const listing = facts.wholeListing('etcdMember');
  if (!listing || !isLater(listing, since)) return false;
  return !stillListed(facts, 'etcdMember').some(({ id }) => id === peer);
}

/** Those about a peer that has neither connected since, nor been removed. */
export function peerTroubles(facts: FactIndex, ...types: EventType[]): LogEvent[] {
  const connected = etcdEvents(facts, 'etcd-peer-active');
  return etcdEvents(facts, ...types).flatMap((event) => {
    const peer = event.values?.peer;
    if (!peer) return event;
    const returns = connected.filter(({ subject }) => subject === peer);
    return hasLeft(facts, peer, event.origin) ? [] : (unlessEnded(event, returns) ?? []);
  });
}

export const ownIdOn = (facts: HostFacts): string | undefined =>
  newestOf(eventsOn(facts, 'etcd-own-id'))?.subject;

/** kubectl cannot list anything while etcd has no leader. */
const apiAnsweredAfter = (facts: FactIndex, { origin }: LogEvent): boolean =>
  facts.all('node').some((node) => isLater(node.origin, origin) && node.origin.locator.includes('kubectl'));

/** Signs that a member stays without a leader. One election is none: it takes more, or a peer that is silent. */
export function failedElections(facts: FactIndex): LogEvent[] {
  const open = (...types: EventType[]) =>
    unrecovered(facts, ...types).filter((event) => !apiAnsweredAfter(facts, event));
  const complaints = open('etcd-no-leader');
  const elections = open('etcd-election');
  if (complaints.length > 0) return [...elections, ...complaints];
  if (peerTroubles(facts, 'etcd-peer-silent').length > 0)
    return elections.length > 0 ? elections : open('etcd-vote-asked');
  // The count runs over the whole log, so it tells nothing once some election was won.
  return elections.filter(
    (event) => event.count > 2 && eventsOn(facts.host(speakerOf(event)), 'etcd-serving').length === 0,
  );
}

/** A candidate asks every other voter. Zero when no log shows an election. */
export function votersAsked(facts: FactIndex): number {
  const asked = unrecovered(facts, 'etcd-vote-asked');
  const onHost = (host: string) => asked.filter((event) => speakerOf(event) === host).length + 1;
  return Math.max(0, ...asked.map(speakerOf).map(onHost));
}
