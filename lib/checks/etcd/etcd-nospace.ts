import type { Compared } from '@/lib/checks/finding';
import { saveSnapshot } from '@/lib/fixes/backup';
import { quoteValue } from '@/lib/topology/quote';
import type { FixStep } from '@/lib/knowledge/fix';
import { DEFAULT_QUOTA } from '@/lib/topology/etcd/build';
import { isLost } from '@/lib/topology/etcd/health';
import type { EtcdMemberView } from '@/lib/topology/etcd/view';
import type { Topology } from '@/lib/topology/topology';
import { formatBytes, who } from '@/lib/util/words';
import { alarmsWereRead, raisedAlarm, type RaisedAlarm } from '@/lib/topology/etcd/alarms';
import { etcdctl, workingMember, type Aim } from '@/lib/fixes/etcd/etcdctl';
import { serviceOn } from '@/lib/fixes/etcd/installation';
import { machineOf } from '@/lib/topology/etcd/members';
import { etcdCheck, type EtcdProblem } from '@/lib/checks/etcd-check';
import { ETCD_COMMAND_LINE, ALARM_LIST } from '@/lib/fixes/etcd/commands';

const NEARLY_FULL = 0.8;

const WARNING =
  'Compacting discards the history of old revisions. A member answers nothing while it defragments, so do one at a time.';

function isNearlyFull({ dbSize = 0, quota }: EtcdMemberView): boolean {
  // Past the default with no alarm, the quota must have been raised.
  if (quota === undefined && dbSize > DEFAULT_QUOTA) return false;
  return dbSize >= NEARLY_FULL * (quota ?? DEFAULT_QUOTA);
}

function sizeRows(members: EtcdMemberView[]): Compared[] {
  return members.flatMap(({ machine, dbSize, dbSizeInUse, quota }) => {
    if (dbSize === undefined) return [];
    const limit = quota ? formatBytes(quota) : `${formatBytes(DEFAULT_QUOTA)} (the default)`;
    const note = dbSizeInUse ? `${formatBytes(dbSizeInUse)} in use` : undefined;
    return [{ label: machine, value: `${formatBytes(dbSize)} of ${limit}`, note, wrong: true }];
  });
}

function compact(topology: Topology, aim: Aim): FixStep {
  const { facts, etcd } = topology;
  const revision = facts
    .all('etcdEndpoint')
    .find((each) => each.revision && each.clusterId === etcd.clusterId)?.revision;
  const status = etcdctl(topology, '', 'endpoint status -w fields', aim);
  const text = 'Drop old revisions. If it says that they have been compacted already, go on.';
  const step = etcdctl(topology, text, ['compact', '--physical', ...(revision ? [revision] : [])], aim);
  const newest = ` "$(${status.command} | sed -n 's/^"Revision" : //p')"`;
  return { ...step, command: step.command && `${step.command}${revision ? '' : newest}`, harm: 'data-loss' };
}

function raiseQuota(topology: Topology, host: string): FixStep {
  const { settings } = serviceOn(topology, host);
  const change = topology.install.fixes.setEtcdFlag('quota-backend-bytes', '8589934592');
  return {
    text: `If it is still nearly full, raise the quota to 8 GiB, the most that etcd advises: ${change} in ${settings}, and restart it. Do that on each member, one at a time.`,
  };
}

/** The members that may work. One that only its own log tells of is in no list. */
const runningMembers = ({ etcd }: Topology, named: EtcdMemberView[]) =>
  (etcd.members.length > 0 ? etcd.members : named).filter((member) => !isLost(member) && !member.learner);

function freeSpace(topology: Topology, running: EtcdMemberView[], aim: Aim): FixStep[] {
  const leaderLast = running.toSorted((a, b) => Number(a.leader) - Number(b.leader));
  const defragment = 'defrag --command-timeout=120s';
  const defragments =
    topology.etcd.members.length > 0
      ? leaderLast.map((at) => etcdctl(topology, `Give back the space on ${at.machine}.`, defragment, { at }))
      : [
          etcdctl(
            topology,
            'Give back the space, on one member after another.',
            `${defragment} --cluster`,
            aim,
          ),
        ];
  return [
    ...saveSnapshot(topology, aim),
    compact(topology, aim),
    ...defragments.map((step): FixStep => (running.length > 1 ? step : { ...step, harm: 'outage' })),
    raiseQuota(topology, running[0]?.machine ?? ''),
  ];
}

function full(topology: Topology, { members, evidence }: RaisedAlarm): EtcdProblem {
  const nodes = members.map(machineOf);
  const running = runningMembers(topology, members);
  const aim = { at: workingMember(topology) ?? running[0] };
  return {
    subject: 'cluster',
    nodes,
    affects: 'all',
    title: `etcd is full${nodes.length > 0 ? ` on ${who(nodes, 'member')}` : ''}, and refuses every write`,
    effect:
      'Reads and deletes work. Nothing can be created or updated, node heartbeats and leader elections included.',
    compared: sizeRows(members),
    evidence,
    fix: {
      steps: [
        ...freeSpace(topology, running, aim),
        etcdctl(topology, 'Clear the alarm, which stays until then.', 'alarm disarm', aim),
      ],
      warning: WARNING,
      confirm: etcdctl(topology, 'It should print nothing.', 'alarm list', aim),
    },
  };
}

function nearlyFull(topology: Topology, members: EtcdMemberView[]): EtcdProblem {
  const nodes = members.map(machineOf);
  const guessed = members.find(({ quota }) => quota === undefined);
  return {
    subject: 'cluster',
    severity: 'warning',
    nodes,
    title: `etcd is nearly full on ${who(nodes, 'member')}`,
    effect: 'Once any member reaches its quota, the whole cluster refuses writes.',
    settle: guessed && {
      text: 'See whether quota-backend-bytes is raised.',
      on: guessed.machine,
      command: ETCD_COMMAND_LINE,
    },
    compared: sizeRows(members),
    evidence: members.map(({ origin, name, dbSize }) =>
      quoteValue(origin, `etcd member ${name}`, 'dbSize', String(dbSize)),
    ),
    fix: {
      steps: freeSpace(topology, runningMembers(topology, members), {}),
      warning: WARNING,
      confirm: etcdctl(topology, 'DB SIZE should have fallen.', 'endpoint status --cluster -w table'),
    },
  };
}

export const etcdNospace = etcdCheck({
  id: 'etcd-nospace',
  title: 'etcd is full',
  explanation:
    "When a member's database file reaches its quota, etcd raises an alarm and refuses writes. Deleting objects does not shrink the file, and the alarm does not clear itself.",
  proof: 'The NOSPACE alarm, or "database space exceeded". A database past 80% of its quota is a warning.',
  quietOn: ['A large database under a raised quota'],
  remedy: 'Save a snapshot, compact, defragment each member, and disarm the alarm.',
  breaks: ['etcd'],
  find(topology) {
    const alarm = raisedAlarm(topology, 'NOSPACE');
    if (alarm) return [full(topology, alarm)];
    const filling = topology.etcd.members.filter(isNearlyFull);
    return filling.length > 0 ? [nearlyFull(topology, filling)] : [];
  },
  couldShow: alarmsWereRead,
  needs: ALARM_LIST,
});
