/** Members that founded a cluster of their own, as settings and logs show them. */
import { quoteEvent, type Quote } from '@/lib/topology/quote';
import { peerTroubles, speakerOf, type LogEvent } from './log';
import { answers, endpointsIn } from './endpoints';
import { etcdSetting } from './settings';
import type { EtcdMemberView } from './view';
import { eventsOn } from '@/lib/topology/host';
import { isLater, isSince } from '@/lib/evidence/order';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, unique, type NonEmpty } from '@/lib/util/collections';
import { authorOf, memberWithId, quoteMember } from './members';

export interface Sign {
  /** Absent when the log of a sound member does not say who calls it. */
  member?: EtcdMemberView;
  certain: boolean;
  evidence: Quote[];
  /** It was added to the cluster, and is set to found one. */
  isToldNew?: true;
  /** The ids of its cluster and of the others'. */
  clusters?: { odd: string; others: string };
}

/** With "new", an added member works out a cluster id of its own, and its peers turn it away. */
function fromSettings(topology: Topology, member: EtcdMemberView): Sign[] {
  const state = etcdSetting(topology.facts, member.machine, 'initial-cluster-state');
  if (member.state !== 'unstarted' || state?.value !== 'new') return [];
  const evidence = [state.quote, quoteMember(topology, member, 'unstarted')];
  return [{ member, certain: true, evidence, isToldNew: true }];
}

/** Both sides log the same complaint. True when this log is of the side that differs from the rest. */
function isOdd(topology: Topology, own: NonEmpty<LogEvent>, all: LogEvent[]): boolean | undefined {
  const { facts, etcd } = topology;
  const [first] = own;
  const { ours, theirs } = first.values ?? {};
  const author = authorOf(topology, first);
  if (etcd.clusterId === ours || etcd.clusterId === theirs) return etcd.clusterId === theirs;
  if (etcd.members.some(({ state }) => state === 'unstarted'))
    return author.state === 'unstarted' || !etcd.members.includes(author);
  if (unique(own.flatMap(({ values }) => values?.peer ?? [])).length > 1) return true;
  const sizeOf = (id?: string) =>
    Math.max(
      unique(all.filter(({ values }) => values?.ours === id).map(speakerOf)).length,
      unique(all.flatMap(({ values }) => (values?.theirs === id && values?.peer) || [])).length,
    );
  if (Math.max(sizeOf(ours), sizeOf(theirs)) > 1 && sizeOf(ours) !== sizeOf(theirs))
    return sizeOf(ours) < sizeOf(theirs);
  const works =
    author.state === 'healthy' || eventsOn(facts.host(speakerOf(first)), 'etcd-serving').length > 0;
  return works && etcd.members.length > 1 ? false : undefined;
}

function fromLog(topology: Topology, own: NonEmpty<LogEvent>, all: LogEvent[]): Sign {
  const [first] = own;
  const odd = isOdd(topology, own, all);
  const { ours = '', theirs = '' } = first.values ?? {};
  const clusters = odd === false ? { odd: theirs, others: ours } : { odd: ours, others: theirs };
  const caller =
    own.map(({ values }) => memberWithId(topology, values?.peer)).find(Boolean) ??
    topology.etcd.members.find(({ state }) => state === 'unstarted') ??
    all.filter(({ values }) => values?.ours === theirs).map((event) => authorOf(topology, event))[0];
  const member = odd === false ? caller : authorOf(topology, first);
  const certain = odd !== undefined && member !== undefined;
  return { member, certain, evidence: [quoteEvent(first)], clusters };
}

/** Both sides of the complaint now give one cluster id. */
function haveOneId(topology: Topology, event: LogEvent): boolean {
  const statuses = endpointsIn(topology.facts).filter(
    (each) => answers(each) && !isLater(event.origin, each.origin),
  );
  const [own, peers] = [authorOf(topology, event).id, event.values?.peer].map(
    (id) => id && statuses.find(({ memberId }) => memberId === id)?.clusterId,
  );
  return !!own && own === peers;
}

/** Those that are certain, if any is. */
export function signsOfFounding(topology: Topology): Sign[] {
  const { facts, etcd } = topology;
  const isRepaired = ({ origin }: LogEvent) =>
    etcd.members.length > 1 &&
    etcd.members.every((member) => member.state === 'healthy' && isSince(member.origin, origin));
  const complaints = peerTroubles(facts, 'etcd-other-cluster').filter(
    (event) => !isRepaired(event) && !haveOneId(topology, event),
  );
  const signs = [
    ...etcd.members.flatMap((member) => fromSettings(topology, member)),
    ...[...groupBy(complaints, speakerOf).values()].map((own) => fromLog(topology, own, complaints)),
  ];
  return signs.some(({ certain }) => certain) ? signs.filter(({ certain }) => certain) : signs;
}
