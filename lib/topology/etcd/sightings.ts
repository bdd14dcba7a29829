/** Members that no member list shows, but that settings, logs or etcdctl's other answers do. */
import type { FactIndex } from '@/lib/evidence/fact-index';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import { canonicalIp } from '@/lib/net/range';
import { hostOf } from '@/lib/net/scope';
import { groupBy, unique } from '@/lib/util/collections';
import { endpointsIn, isPasted, type Endpoint } from './endpoints';
import { etcdEvents, ownIdOn, peerTroubles, speakerOf } from './log';
import type { Roster, Seat } from './roster';
import { configuredHosts, declaredName, etcdSetting, remoteHosts } from './settings';
import { isLater } from '@/lib/evidence/order';
import type { Machines } from '@/lib/topology/machines';

type Sighting = Pick<Seat, 'origin'> & Partial<Pick<Seat, 'id' | 'peerUrls' | 'clientUrls' | 'learner'>>;

/** k3s starts a private etcd on this port while it restores or checks the data. */
const TEMPORARY_MEMBER = /\/\/127\.0\.0\.1:2400$/;

function seatAt(facts: FactIndex, machines: Machines, urls: string[], sighting: Sighting): Seat[] {
  const { id, origin } = sighting;
  const hosts = remoteHosts(urls);
  const own = etcdEvents(facts, 'etcd-own-id').find(
    (event) => event.subject === id && speakerOf(event) !== UNNAMED_HOST,
  );
  const name = (own && speakerOf(own)) ?? declaredName(facts, urls) ?? hosts[0] ?? (id && `etcd-${id}`);
  if (!name) return [];
  const machine = machines.place({ name, hosts, role: 'etcd', origin });
  return [{ id: null, name: machine.name, peerUrls: [], clientUrls: [], machine, ...sighting }];
}

/** This also teaches `machines` the addresses of these hosts, by which other members know them. */
export function configuredSeats(facts: FactIndex, machines: Machines): Seat[] {
  return configuredHosts(facts).flatMap((host) => {
    const [name, peers, clients, peerListeners, listeners] = [
      'name',
      'initial-advertise-peer-urls',
      'advertise-client-urls',
      'listen-peer-urls',
      'listen-client-urls',
    ].map((key) => etcdSetting(facts, host, key));
    const origin = (peers ?? clients ?? peerListeners ?? listeners)?.quote.origin;
    if (!origin) return [];
    const [peerUrls, clientUrls] = [peers?.urls ?? [], clients?.urls ?? []];
    const bound = [peerListeners, listeners].flatMap((setting) => setting?.urls ?? []);
    // A host listens only on what is its own, but may advertise what it copied from another.
    const listening = remoteHosts(bound).filter((address) => !/^(0\.0\.0\.0|::)$/.test(address));
    const hosts = listening.length > 0 ? listening : remoteHosts([...peerUrls, ...clientUrls]);
    const machine = machines.place({ name: host, hosts, role: 'etcd', origin });
    const member = name?.value ?? machine.node?.rancher?.etcdMemberName ?? host;
    return [{ id: ownIdOn(facts.host(host)) ?? null, name: member, peerUrls, clientUrls, machine, origin }];
  });
}

function loggedSeats(facts: FactIndex, machines: Machines): Seat[] {
  const removed = new Set(etcdEvents(facts, 'etcd-member-removed').map(({ subject }) => subject));
  const unanswered = peerTroubles(facts, 'etcd-peer-silent');
  const callsTo = groupBy(unanswered, ({ values }) => values?.peer ?? '');
  const stored = etcdEvents(facts, 'etcd-member-stored').flatMap(({ subject: id, values, origin }) => {
    const peerUrls = values?.urls?.match(/https?:\/\/[^\s",]+/g) ?? [];
    const isGone = removed.has(id) || peerUrls.some((url) => TEMPORARY_MEMBER.test(url));
    // A call to its id shows what its name resolves to. A stored address may instead have changed since.
    const isNamed = id && !remoteHosts(peerUrls).some((host) => canonicalIp(host));
    const resolved = isNamed ? (callsTo.get(id) ?? []).flatMap(({ values }) => values?.address ?? []) : [];
    return isGone ? [] : seatAt(facts, machines, [...peerUrls, ...resolved], { id, peerUrls, origin });
  });
  const silent = unanswered.flatMap(({ values = {}, origin }) =>
    seatAt(facts, machines, [values.address ?? ''], { id: values.peer, origin }),
  );
  const blocking = etcdEvents(facts, 'etcd-member-blocks-join').flatMap(({ subject: url = '', origin }) =>
    seatAt(facts, machines, [url], { clientUrls: [url], origin }),
  );
  return [...stored, ...silent, ...blocking];
}

function askedSeat(facts: FactIndex, machines: Machines, asked: Endpoint): Seat[] {
  const { endpoint, memberId: id = null, local, learner, origin } = asked;
  const url = local ? endpoint.replace(hostOf(endpoint) ?? '', '127.0.0.1') : endpoint;
  return seatAt(facts, machines, [endpoint], {
    id,
    clientUrls: url.includes('://') ? [url] : [],
    learner,
    origin,
  });
}

/** What the cluster has stored counts before what a member was told at its first start. */
function joined(earlier: Seat, later: Seat): Seat {
  return {
    ...earlier,
    id: later.id ?? earlier.id,
    peerUrls: later.peerUrls.length > 0 ? later.peerUrls : earlier.peerUrls,
    clientUrls: earlier.clientUrls.length > 0 ? earlier.clientUrls : later.clientUrls,
    learner: later.learner ?? earlier.learner,
    origin: later.peerUrls.length > 0 ? later.origin : earlier.origin,
  };
}

const onePerMachine = (seats: Seat[]): Seat[] =>
  [...groupBy(seats, ({ machine }) => machine).values()].map(([first, ...rest]) =>
    rest.reduce(joined, first),
  );

/** Adds to the members that the Kubernetes API reveals. */
export function withSightings(
  roster: Roster,
  configured: Seat[],
  facts: FactIndex,
  machines: Machines,
): Roster {
  const logged = loggedSeats(facts, machines);
  const asked = endpointsIn(facts)
    .filter(isPasted)
    .flatMap((endpoint) => askedSeat(facts, machines, endpoint));
  const seats = onePerMachine([...roster.seats, ...configured, ...logged, ...asked]);
  const askedAll = facts.wholeListing('etcdEndpoint');
  if (!askedAll?.line || asked.length === 0)
    return { seats, complete: roster.complete && seats.length === roster.seats.length };
  // A Node and an address may be one member without anything saying so, and must not count as two.
  const voting = unique(
    asked.filter(({ origin }) => !isLater(askedAll, origin)).map(({ machine }) => machine),
  );
  return { seats: seats.filter(({ machine }) => voting.includes(machine)), complete: true };
}
