import type { Check, Problem } from '@/lib/checks/check';
import type { FixStep } from '@/lib/checks/finding';
import type { EtcdMemberView } from '@/lib/topology/etcd-view';
import { quoteEvent } from '@/lib/checks/quote';
import { speakerOf, unrecovered, type LogEvent } from '@/lib/topology/etcd-log';
import { eventsOn, isLater } from '@/lib/topology/host';
import { isRancher } from '@/lib/topology/install';
import { isMaster } from '@/lib/topology/machines';
import { isNonEmpty, type NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import type { Topology } from '@/lib/topology/topology';
import { agree, who } from '@/lib/util/words';
import { ALARM_LIST, alarmsWereRead, raisedAlarm, type RaisedAlarm } from './alarms';
import { confirmHealth, etcdctl } from './etcdctl';
import { authorOf, conclude, machineOf, onePerMember } from './members';
import { replaceMember, serviceOn, serviceStep, setDataAside } from './service';

function restoreSnapshot(topology: Topology, member: EtcdMemberView, when: string): FixStep {
  const { machine } = member;
  const { install } = topology;
  const { dataDir = 'DATA_DIR' } = serviceOn(topology, machine);
  const restored = `${dataDir}.restored`;
  const text = `${when} restore the last good snapshot`;
  if (isRancher(install)) {
    const command = sh`sudo ${install.installer ?? ''} server --cluster-reset --cluster-reset-restore-path=SNAPSHOT`;
    return { text: `${text}.`, on: machine, command };
  }
  // Without these, the restored member gets a peer URL on localhost, and no other can ever join it.
  const name = member.name || machine;
  const url = member.peerUrls[0] ?? 'PEER_URL';
  const identity = [
    '--name',
    name,
    '--initial-cluster',
    `${name}=${url}`,
    '--initial-advertise-peer-urls',
    url,
  ];
  return {
    text: `${text} (with etcdctl before 3.5).`,
    on: machine,
    command: sh`sudo etcdutl snapshot restore SNAPSHOT --data-dir ${restored} ${identity} && sudo mv ${`${restored}/member`} ${dataDir}`,
  };
}

const restore = (topology: Topology, member: EtcdMemberView): FixStep[] => [
  ...setDataAside(topology, member.machine),
  restoreSnapshot(topology, member, 'No sound majority is left to copy from:'),
  serviceStep(topology, member.machine, 'start', 'Start it, and add any other member anew.'),
];

/** The data of a member that still runs is not moved while it may be the only copy. */
function repair(topology: Topology, damaged: EtcdMemberView[], { isStopped = false } = {}): FixStep[] {
  const { etcd, facts, machines } = topology;
  const [first] = damaged;
  if (!first) return [{ text: 'Remove the odd member, empty its data directory, and add it again.' }];
  const masters = facts.wholeListing('node') && machines.nodes.filter(isMaster).length;
  const voters = etcd.quorum?.voters ?? masters;
  if (voters && damaged.length * 2 >= voters) {
    const everywhere = {
      text: 'Too few sound members are left to copy from: restore every member from the last good snapshot.',
    };
    return isStopped ? restore(topology, first) : [everywhere];
  }
  const replaced = replaceMember(topology, first);
  if (voters) return replaced;
  const ifAlone =
    'If it is the only member, there is nothing to copy from. With its data moved aside, and before you start it,';
  return [
    { text: 'These steps need a healthy majority. For a single member, see the last one.' },
    ...replaced,
    restoreSnapshot(topology, first, ifAlone),
  ];
}

function damageLogged(topology: Topology): LogEvent[] {
  const { facts } = topology;
  const isEtcds = (event: LogEvent) =>
    event.type === 'etcd-files-damaged' ||
    eventsOn(facts, speakerOf(event), 'etcd-opened-database').some(
      ({ origin }) => origin.locator === event.origin.locator,
    );
  const hasAnsweredSince = (event: LogEvent) => {
    const { state, endpoint, origin } = authorOf(topology, event);
    return state === 'healthy' && endpoint !== undefined && !isLater(event.origin, origin);
  };
  return unrecovered(facts, 'etcd-files-damaged', 'bolt-file-damaged').filter(
    (event) => isEtcds(event) && !hasAnsweredSince(event),
  );
}

function cannotStart(topology: Topology, events: NonEmpty<LogEvent>): Problem {
  const members = onePerMember(events.map((event) => authorOf(topology, event)));
  const nodes = members.map(machineOf);
  return {
    severity: 'error',
    nodes,
    title: `etcd on ${who(nodes, 'member')} cannot start: its files are damaged`,
    effect: `${agree(nodes, 'It exits', 'They exit')} at every start, and so does an API server that uses no other member. A power cut or a failing disk is the usual cause.`,
    evidence: events.map(quoteEvent),
    fix: {
      steps: repair(topology, members, { isStopped: true }),
      warning:
        'Keep the damaged files: they may be the only copy. A restore loses all that was written after the snapshot.',
      confirm: confirmHealth(topology),
    },
  };
}

function problemOf(topology: Topology, { members, evidence }: RaisedAlarm): Problem {
  const nodes = members.map(machineOf);
  const aim = { avoid: members[0] };
  const compare = 'Compare the members: the one whose hash differs from the rest is the damaged one.';
  return {
    subject: 'cluster',
    severity: 'error',
    nodes,
    title: `etcd's data is corrupt on ${nodes.length > 0 ? who(nodes, 'member') : 'one of its members'}`,
    effect:
      'The members disagree on what is stored, and etcd refuses reads and writes until the alarm is cleared.',
    evidence,
    fix: {
      steps: [
        etcdctl(topology, compare, ['endpoint', 'hashkv', '--cluster'], aim),
        ...repair(topology, members),
        etcdctl(topology, 'Clear the alarm.', ['alarm', 'disarm'], aim),
      ],
      warning:
        "This discards the member's copy of the data. The alarm names whoever differs from the leader, so check that the leader is not the odd one.",
      confirm: etcdctl(
        topology,
        'Every member should give the same hash.',
        ['endpoint', 'hashkv', '--cluster'],
        aim,
      ),
    },
  };
}

export const etcdDataCorrupt: Check = {
  id: 'etcd-data-corrupt',
  family: 'etcd',
  title: "An etcd member's data is corrupt",
  explanation:
    'A failing disk or a power cut can leave one member with different data from the rest. When etcd notices, it stops serving keys so that the damage does not spread.',
  proof: 'The CORRUPT alarm, or a member that exits on its database, its write-ahead log or its snapshots.',
  quietOn: ['A normal recovery from a snapshot at start'],
  remedy: 'Replace the member, so that it copies the data from the others, and disarm the alarm.',
  explainedBy: ['host-disk-full'],
  run(topology) {
    const alarm = raisedAlarm(topology, 'CORRUPT');
    const damage = damageLogged(topology);
    const problems = [
      ...(isNonEmpty(damage) ? [cannotStart(topology, damage)] : []),
      ...(alarm ? [problemOf(topology, alarm)] : []),
    ];
    return conclude(topology, problems, alarmsWereRead(topology), ALARM_LIST);
  },
};
