/** Which member the evidence tells of, and quotes about members. */
import type { EtcdMemberView } from './view';
import { isMaster } from '@/lib/topology/machines';
import { isStarting, JOINING_MS } from '@/lib/topology/node-status';
import { type Quote } from '@/lib/topology/quote';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import type { Origin } from '@/lib/evidence/evidence';
import { ownIdOn, speakerOf, type LogEvent } from './log';
import type { Topology } from '@/lib/topology/topology';

export const hasNoEtcd = ({ etcd }: Topology): boolean => etcd.layout === 'none' || etcd.layout === 'managed';

export const machineOf = ({ machine }: { machine: string }) => ({ name: machine });

export const memberWithId = ({ etcd }: Topology, id: string | undefined): EtcdMemberView | undefined =>
  etcd.members.find((member) => member.id === id);

/** The member on a machine. One that only its own log or settings tell of is in no list. */
export function memberOn({ etcd }: Topology, machine: string, origin: Origin): EtcdMemberView {
  const unlisted = { id: null, name: machine, leader: false, learner: false, reason: '' };
  const listed = etcd.members.find((member) => member.machine === machine);
  return (
    listed ?? { ...unlisted, machine, state: 'unknown', peerUrls: [], clientUrls: [], alarms: [], origin }
  );
}

/** The member whose log this is. With no host named, the log's own id or a cluster of one still tells. */
export function authorOf(topology: Topology, event: LogEvent): EtcdMemberView {
  const { facts, etcd, machines } = topology;
  const host = speakerOf(event);
  if (host !== UNNAMED_HOST) return memberOn(topology, host, event.origin);
  const [master, otherMaster] = machines.all.filter(
    ({ roles }) => roles.has('control-plane') || roles.has('etcd'),
  );
  const isSingle = !otherMaster && (etcd.quorum?.voters === 1 || facts.wholeListing('node'));
  return (
    memberWithId(topology, ownIdOn(facts.host(host))) ??
    memberOn(topology, (isSingle && master?.name) || host, event.origin)
  );
}

export const onePerMember = (members: EtcdMemberView[]): EtcdMemberView[] => [
  ...new Map(members.map((member) => [member.machine, member])).values(),
];

/** Where nothing lists the members: one on each master, if the masters are all known. */
export function membersOnMasters(topology: Topology): EtcdMemberView[] {
  const masters = topology.facts.wholeListing('node') ? topology.machines.nodes.filter(isMaster) : [];
  return masters.map(({ name, origin }) => memberOn(topology, name, origin));
}

/** False where no member is known. */
export const everyMember = ({ etcd }: Topology, is: (member: EtcdMemberView) => unknown): boolean =>
  etcd.members.length > 0 && etcd.members.every(is);

export const isHealthy = ({ state }: EtcdMemberView): boolean => state === 'healthy';

/** It answered for itself, which says more than a ready pod does. */
export const hasAnswered = (member: EtcdMemberView): boolean => isHealthy(member) && !!member.endpoint;

export function isJoining({ machines, etcd }: Topology, member: EtcdMemberView): boolean {
  const machine = machines.named(member.machine);
  // A list of Nodes without addresses cannot be matched to a member that has no name yet.
  const unmatched = machines.nodes.filter(
    (node) =>
      isMaster(node) &&
      node.addresses.length === 0 &&
      !etcd.members.some((each) => each.machine === node.name),
  );
  return (machine?.node ? [machine] : unmatched).some((each) => isStarting(each, JOINING_MS));
}

/** Why its state is what it is. */
export const quoteState = ({ origin, name, machine, reason }: EtcdMemberView): Quote => ({
  origin,
  subject: `etcd member ${name || machine}`,
  text: reason,
});

/** Its line of the member list, or its own flags where there is no list. */
export function quoteMember({ facts }: Topology, member: EtcdMemberView, mark?: string): Quote {
  const { id, name, peerUrls, clientUrls } = member;
  const listed = facts.all('etcdMember').find((each) => each.id === id);
  const columns = [id, listed && (name ? 'started' : 'unstarted'), name, peerUrls.join(), clientUrls.join()];
  return {
    origin: listed?.origin ?? member.origin,
    subject: `etcd member ${name || member.machine}`,
    text: columns.filter(Boolean).join(', '),
    mark,
  };
}
