import type { FactIndex } from '@/lib/evidence/fact-index';
import { merge } from '@/lib/evidence/known';
import { isLater } from '@/lib/evidence/order';
import { hostOf } from '@/lib/net/scope';
import { commonest, groupBy } from '@/lib/util/collections';
import { compareNames } from '@/lib/util/words';
import { suggestAccess } from './access';
import { answers, endpointsIn, isPasted, mainClusterId, matchEndpoints, type Endpoint } from './endpoints';
import { healthOf, quorumOf, withoutContradiction, type Situation } from './health';
import { etcdEvents, stillListed } from './log';
import { placeMember, rosterFromApi, type EtcdInput, type Roster, type Seat } from './roster';
import { etcdProgramOn, etcdSetting, showsAllSettings, remoteHosts } from './settings';
import { configuredSeats, withSightings } from './sightings';
import type { EtcdMemberView, EtcdOutsider, EtcdView } from './view';
import { isMaster, type Machines } from '@/lib/topology/machines';

export const DEFAULT_QUOTA = 2 * 1024 ** 3;

const belongsTo = (clusterId: string | undefined) => (fact: { clusterId?: string }) =>
  fact.clusterId === undefined || fact.clusterId === clusterId;

function situationOf(facts: FactIndex): Situation {
  const clusterId = mainClusterId(facts);
  const endpoints = endpointsIn(facts);
  const answering = endpoints.filter(answers).filter(belongsTo(clusterId));
  return {
    facts,
    clusterId,
    endpoints,
    answering,
    leaderId: commonest(answering.map(({ leaderId }) => leaderId)),
  };
}

/** Without those that were removed further down, or that a later list no longer shows. */
function presentMembers(facts: FactIndex) {
  const removals = etcdEvents(facts, 'etcd-member-removed');
  return stillListed(facts, 'etcdMember').filter(
    ({ id, origin }) =>
      !removals.some((removal) => removal.subject === id && isLater(removal.origin, origin)),
  );
}

function rosterFromEtcd(input: EtcdInput, { facts, clusterId, answering }: Situation): Roster | undefined {
  // A table does not show the cluster's id, so a member that JSON lists too is two facts.
  const listed = groupBy(presentMembers(facts).filter(belongsTo(clusterId)), ({ id }) => id);
  const members = [...listed.values()].map(([first, ...rest]) => rest.reduce(merge, first));
  const seats = members.map((member) => {
    const dialled = answering
      .filter(({ memberId }) => memberId === member.id)
      .map(({ endpoint }) => endpoint);
    return { ...member, machine: placeMember(input, member, dialled) };
  });
  return seats.length > 0 ? { seats, complete: facts.wholeListing('etcdMember') !== undefined } : undefined;
}

/** k3s keeps its data in SQLite or an SQL server unless it was started with etcd. */
function runsWithoutEtcd({ facts, machines, install }: EtcdInput): boolean {
  const { etcd } = install.profile.datastore;
  if (etcd !== 'optional') return etcd === 'never';
  const servers = machines.nodes.filter(isMaster);
  const onExternalEtcd = servers.some(({ node }) =>
    node.rancher?.flags['datastore-endpoint']?.startsWith('http'),
  );
  return servers.length > 0 && !onExternalEtcd && facts.all('etcdEndpoint').length === 0;
}

function layoutOf(seats: Seat[], input: EtcdInput): EtcdView['layout'] {
  const { facts, machines } = input;
  const externalEtcd = facts.one('kubeadmConfig')?.externalEtcd;
  if (externalEtcd) return 'external';
  if (seats.some(({ machine }) => machine.node ?? isMaster(machine))) return 'stacked';
  if (seats.length > 0) return machines.nodes.length > 0 ? 'external' : 'unknown';
  if (runsWithoutEtcd(input)) return 'none';
  return externalEtcd === null ? 'stacked' : 'unknown';
}

function quotaFromFlags(facts: FactIndex, { machine }: Seat): number | undefined {
  const quota = etcdSetting(facts, machine.name, 'quota-backend-bytes');
  const isKnown = quota !== undefined || showsAllSettings(facts, machine.name);
  if (isKnown) return Number(quota?.value) || DEFAULT_QUOTA;
  // Members are given one quota, so another's is a better guess than the default.
  const others = facts
    .all('setting')
    .find(({ area, name }) => area === 'etcd' && name === 'quota-backend-bytes');
  return Number(others?.value) || undefined;
}

function viewOf(seat: Seat, endpoint: Endpoint | undefined, situation: Situation): EtcdMemberView {
  const { facts, answering, leaderId } = situation;
  const status = answering.find((each) => each === endpoint);
  const id = seat.id ?? status?.memberId ?? null;
  return {
    id,
    name: seat.name,
    machine: seat.machine.name,
    leader: answering.some((each) => each.leaderId !== undefined) ? id === leaderId : seat.leader === true,
    learner: seat.learner === true,
    ...healthOf(seat, endpoint, situation),
    peerUrls: seat.peerUrls,
    clientUrls: seat.clientUrls,
    endpoint: endpoint?.endpoint,
    version: status?.version ?? etcdProgramOn(facts, seat.machine.name)?.version,
    dbSize: status?.dbSize,
    dbSizeInUse: status?.dbSizeInUse,
    quota: status?.quota ?? quotaFromFlags(facts, seat),
    alarms: facts.all('etcdAlarm').flatMap(({ memberId, alarm }) => (memberId === id ? [alarm] : [])),
  };
}

function outsidersOf(machines: Machines, matched: Map<Seat, Endpoint>, situation: Situation): EtcdOutsider[] {
  const { facts, endpoints } = situation;
  return endpoints.flatMap((each) => {
    const { endpoint, clusterId, memberId, origin } = each;
    if (!answers(each) || !clusterId || clusterId === situation.clusterId) return [];
    const seated = [...matched].find(([, own]) => own === each)?.[0].machine;
    const member = facts.all('etcdMember').find((one) => one.id === memberId && one.clusterId === clusterId);
    const hosts = remoteHosts([endpoint]);
    // Its name may repeat that of one of our members, on another machine.
    const isOurs = [...matched.keys()].some(({ name }) => name === member?.name);
    const name = (isOurs ? undefined : member?.name) || (hostOf(endpoint) ?? endpoint);
    const machine = seated ?? machines.place({ name, hosts, role: 'etcd', origin });
    return [{ endpoint, clusterId, machine: machine.name, origin }];
  });
}

/** Adds each member's machine to `machines`, and says how etcd is. */
export function buildEtcd(input: EtcdInput): EtcdView {
  const { facts, machines, install } = input;
  const situation = situationOf(facts);
  const nothing = { seenThrough: null, clusterId: null, members: [], quorum: null, suggested: null };
  if (install.managedBy) return { ...nothing, layout: 'managed' };

  const configured = configuredSeats(facts, machines);
  const fromEtcd = rosterFromEtcd(input, situation);
  const { seats, complete } =
    fromEtcd ?? withSightings(rosterFromApi(facts, machines), configured, facts, machines);
  const layout = layoutOf(seats, input);
  if (layout === 'none') return { ...nothing, layout };

  const matched = matchEndpoints(seats, situation.endpoints, machines);
  const views = seats.map((seat) => viewOf(seat, matched.get(seat), situation));
  // Of a part of the members, most may well be down.
  const members = (complete || fromEtcd ? withoutContradiction(views, situation) : views).toSorted((a, b) =>
    compareNames(a.machine, b.machine),
  );
  for (const { machine } of seats)
    if (members.some((member) => member.machine === machine.name && member.state === 'down'))
      machines.amend(machine, { isEtcdDown: true });
  const started = seats.filter(({ name }) => name !== '');
  const readsAll = fromEtcd && started.every((seat) => matched.has(seat));
  const hasSpoken = seats.some(({ id }) => id !== null) || situation.endpoints.some(isPasted);
  const seenElsewhere = hasSpoken ? 'etcd' : 'api';
  return {
    layout,
    seenThrough: seats.length > 0 ? seenElsewhere : null,
    clusterId: situation.clusterId ?? null,
    members,
    outsiders: outsidersOf(machines, matched, situation),
    quorum: complete ? quorumOf(members, situation) : null,
    suggested: readsAll ? null : suggestAccess(started, facts, install),
  };
}
