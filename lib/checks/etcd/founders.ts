/** Members that founded a cluster of their own, as settings and logs show them. */
import type { Problem } from '@/lib/checks/check';
import type { Compared } from '@/lib/checks/finding';
import { quoteEvent, type Quote } from '@/lib/topology/quote';
import { peerTroubles, speakerOf, unrecovered, type LogEvent } from '@/lib/topology/etcd/log';
import { etcdSetting } from '@/lib/topology/etcd/settings';
import type { EtcdMemberView } from '@/lib/topology/etcd/view';
import { eventsOn } from '@/lib/topology/host';
import { isSince } from '@/lib/evidence/order';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, unique, type NonEmpty } from '@/lib/util/collections';
import { confirmHealth, etcdctl } from '@/lib/fixes/etcd/etcdctl';
import { authorOf, machineOf, memberWithId, quoteMember, quoteSetting } from '@/lib/topology/etcd/members';
import { copyData, setDataAside } from '@/lib/fixes/etcd/installation';
import { startAsJoiner } from '@/lib/fixes/etcd/replace';

interface Sign {
  /** Absent when the log of a sound member does not say who calls it. */
  member?: EtcdMemberView;
  certain: boolean;
  evidence: Quote[];
  compared?: Compared[];
}

const stateOn = ({ facts }: Topology, { machine }: EtcdMemberView) =>
  etcdSetting(facts, machine, 'initial-cluster-state');

/** With "new", an added member works out a cluster id of its own, and its peers turn it away. */
function fromSettings(topology: Topology, member: EtcdMemberView): Sign[] {
  const state = stateOn(topology, member);
  if (member.state !== 'unstarted' || state?.value !== 'new') return [];
  const compared = [
    { label: 'initial-cluster-state', value: 'new', wrong: true },
    { label: 'For an added member', value: 'existing' },
  ];
  const evidence = [
    quoteSetting(member.machine, 'initial-cluster-state', state),
    quoteMember(topology, member, 'unstarted'),
  ];
  return [{ member, certain: true, evidence, compared }];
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
  const [wrong, right] = odd === false ? [theirs, ours] : [ours, theirs];
  const caller =
    own.map(({ values }) => memberWithId(topology, values?.peer)).find(Boolean) ??
    topology.etcd.members.find(({ state }) => state === 'unstarted') ??
    all.filter(({ values }) => values?.ours === theirs).map((event) => authorOf(topology, event))[0];
  const member = odd === false ? caller : authorOf(topology, first);
  const compared = [
    { label: `Cluster of ${member?.machine ?? 'the caller'}`, value: wrong, wrong: true },
    { label: 'Cluster of the others', value: right },
  ];
  return {
    member,
    certain: odd !== undefined && member !== undefined,
    evidence: [quoteEvent(first)],
    compared,
  };
}

function signsIn(topology: Topology): Sign[] {
  const { facts, etcd } = topology;
  const isRepaired = ({ origin }: LogEvent) =>
    etcd.members.length > 1 &&
    etcd.members.every((member) => member.state === 'healthy' && isSince(member.origin, origin));
  const complaints = peerTroubles(facts, 'etcd-other-cluster').filter((event) => !isRepaired(event));
  return [
    ...etcd.members.flatMap((member) => fromSettings(topology, member)),
    ...[...groupBy(complaints, speakerOf).values()].map((own) => fromLog(topology, own, complaints)),
    ...unrecovered(facts, 'etcd-founded-again').map((event) => ({
      member: authorOf(topology, event),
      certain: true,
      evidence: [quoteEvent(event)],
    })),
  ];
}

function problemOf(topology: Topology, signs: NonEmpty<Sign>): Problem {
  const [{ member }] = signs;
  const machine = member?.machine;
  const ask = etcdctl(topology, "Compare the members' cluster ids: the odd one is the one to empty.", [
    'endpoint',
    'status',
    '--cluster',
    '-w',
    'json',
  ]);
  const stranger = {
    text: 'Find the etcd that still lists this member in its data, and stop it or empty its data directory.',
  };
  return {
    severity: 'error',
    nodes: member ? [machineOf(member)] : [],
    title: machine
      ? `${machine} founds an etcd cluster of its own instead of joining`
      : 'An etcd of another cluster calls this one',
    effect:
      'Members ignore a peer whose cluster id differs, so it never joins them. The id stays in its data directory.',
    settle: signs.some(({ certain }) => certain) ? undefined : ask,
    compared: signs.flatMap(({ compared = [] }) => compared).slice(0, 4),
    evidence: signs.flatMap(({ evidence }) => evidence),
    fix: {
      steps: machine
        ? [copyData(topology, machine), setDataAside(topology, machine), startAsJoiner(topology, machine)]
        : [stranger],
      warning: `Move the data on ${machine ?? 'that host'} only: the other members hold the cluster's. One that has been a member before must also be removed and added again.`,
      confirm: confirmHealth(topology),
    },
  };
}

export function founderProblems(topology: Topology): Problem[] {
  const signs = signsIn(topology);
  const certain = signs.filter((sign) => sign.certain);
  const groups = groupBy(certain.length > 0 ? certain : signs, ({ member }) => member?.machine ?? '');
  return [...groups.values()].map((group) => problemOf(topology, group));
}
