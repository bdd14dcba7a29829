import type { Origin } from '@/lib/evidence/evidence';
import type { FactIndex } from '@/lib/evidence/fact-index';
import type { Known } from '@/lib/evidence/known';
import { unique } from '@/lib/util/collections';
import { declaredName, etcdPrograms, remoteHosts, urlsIn } from './settings';
import { serversKeepEtcd, type Install } from '@/lib/topology/install';
import type { Machine, Machines } from '@/lib/topology/machines';
import { conditionOf } from '@/lib/topology/node-status';

/** A member and its machine, before anything is said of its health. */
export interface Seat {
  id: string | null;
  name: string;
  peerUrls: string[];
  clientUrls: string[];
  learner?: boolean;
  leader?: boolean;
  machine: Machine;
  origin: Origin;
}

export interface EtcdInput {
  facts: FactIndex;
  machines: Machines;
  install: Install;
}

export interface Roster {
  seats: Seat[];
  /** No member can be missing from it. */
  complete: boolean;
}

/** k3s and RKE2 call a member after its node, with eight random digits added. */
function nodeInMemberName(name: string, machines: Machines, install: Install): string {
  const node = name.replace(/-[\da-f]{8}$/, '');
  return !machines.knows(name) && (serversKeepEtcd(install) || machines.knows(node)) ? node : name;
}

/** `dialled` are the endpoints at which it answered: they place a member that advertises only loopback. */
export function placeMember(
  { facts, machines, install }: EtcdInput,
  member: Known<'etcdMember'>,
  dialled: string[],
): Machine {
  const advertised = remoteHosts([...member.peerUrls, ...member.clientUrls]);
  const hosts = advertised.length > 0 ? advertised : remoteHosts(dialled);
  const annotated = machines.nodes.find(
    ({ node }) => member.name && node.rancher?.etcdMemberName === member.name,
  );
  // "default" is what etcd calls any member that was given no name.
  const ownName = member.name === 'default' ? '' : nodeInMemberName(member.name, machines, install);
  const name =
    annotated?.name ??
    (ownName || declaredName(facts, member.peerUrls) || hosts[0] || member.name || `etcd-${member.id}`);
  return machines.place({ name, hosts, role: 'etcd', origin: member.origin });
}

function seatOfProgram(machines: Machines, { host, flags, origin }: Known<'program'>): Seat | undefined {
  const peerUrls = urlsIn(flags?.['initial-advertise-peer-urls']);
  const clientUrls = urlsIn(flags?.['advertise-client-urls']);
  const hosts = remoteHosts([...peerUrls, ...clientUrls]);
  const name = host ?? flags?.name ?? hosts[0];
  if (!name) return undefined;
  const machine = machines.place({ name, hosts, role: 'etcd', origin });
  const member = flags?.name ?? machine.node?.rancher?.etcdMemberName ?? name;
  return { id: null, name: member, peerUrls, clientUrls, machine, origin };
}

/** Static pods, and Nodes with the etcd role. */
function runningSeats(facts: FactIndex, machines: Machines): Seat[] {
  const programs = etcdPrograms(facts).flatMap((program) => seatOfProgram(machines, program) ?? []);
  const labelled = machines.nodes
    .filter(({ node }) => node.roles?.includes('etcd') || node.rancher?.etcdMemberName)
    .map(({ name, node, origin }) => ({
      id: null,
      name: node.rancher?.etcdMemberName ?? name,
      peerUrls: [],
      clientUrls: [],
      machine: machines.place({ name, role: 'etcd', origin }),
      origin,
    }));
  const onePerMachine = new Map([...labelled, ...programs].map((seat) => [seat.machine, seat]));
  return [...onePerMachine.values()].flatMap((seat) => {
    const reason = conditionOf(seat.machine, 'EtcdIsVoter')?.reason;
    return reason === 'NotAMember' ? [] : [{ ...seat, learner: reason === 'MemberIsLearner' }];
  });
}

/** The endpoints that API servers use, or that kubeadm was told to give them. */
export function storageUrls(facts: FactIndex): { url: string; host?: string; origin: Origin }[] {
  const used = facts
    .all('program')
    .filter(({ program }) => program === 'kube-apiserver')
    .flatMap(({ flags, host, origin }) =>
      urlsIn(flags?.['etcd-servers']).map((url) => ({ url, host, origin })),
    );
  const kubeadm = facts.one('kubeadmConfig');
  const intended = kubeadm?.externalEtcd?.map((url) => ({ url, origin: kubeadm.origin })) ?? [];
  return (used.length > 0 ? used : intended).filter(({ url }) => !url.startsWith('unix'));
}

function seatsBehindUrls(facts: FactIndex, machines: Machines): Seat[] {
  const seats = new Map<Machine, Seat>();
  for (const { url, host: client, origin } of storageUrls(facts)) {
    const hosts = remoteHosts([url]);
    const name = hosts[0] ?? client;
    if (!name) continue;
    const machine = machines.place({ name, hosts, role: 'etcd', origin });
    const clientUrls = unique([...(seats.get(machine)?.clientUrls ?? []), url]);
    seats.set(machine, { id: null, name: machine.name, peerUrls: [], clientUrls, machine, origin });
  }
  return [...seats.values()];
}

/** Kubespray makes a member of each host in its inventory's etcd group. */
const plannedSeats = (facts: FactIndex, machines: Machines): Seat[] =>
  facts.all('expectedHost').flatMap(({ name, roles, kubespray, origin }) => {
    const machine = kubespray && roles.includes('etcd') ? machines.find(name) : undefined;
    return machine ? { id: null, name, peerUrls: [], clientUrls: [], machine, origin } : [];
  });

/** The members as far as the Kubernetes API reveals them. */
export function rosterFromApi(facts: FactIndex, machines: Machines): Roster {
  const labelled = machines.nodes.some(({ node }) => node.roles?.includes('etcd'));
  const listing = labelled ? facts.wholeListing('node') : facts.wholeListing('pod', 'kube-system');
  const running = runningSeats(facts, machines);
  if (running.length > 0) return { seats: running, complete: listing !== undefined };
  // A client's list may leave members out, or name a balancer.
  const dialled = seatsBehindUrls(facts, machines);
  // Logs and endpoints may call the same members by other names.
  const isSeen = dialled.length > 0 || facts.one('event') || facts.one('etcdEndpoint');
  return { seats: isSeen ? dialled : plannedSeats(facts, machines), complete: false };
}
