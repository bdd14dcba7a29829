import type { Check, Problem } from '@/lib/checks/check';
import type { FixStep } from '@/lib/checks/finding';
import type { EtcdMemberView } from '@/lib/topology/etcd-view';
import type { Topology } from '@/lib/topology/topology';
import { who } from '@/lib/util/words';
import { ALARM_LIST, alarmsWereRead, raisedAlarm, type RaisedAlarm } from './alarms';
import { etcdctl } from './etcdctl';
import { conclude, machineOf } from './members';
import { replaceMember } from './service';

function repair(topology: Topology, damaged: EtcdMemberView[]): FixStep[] {
  const [first] = damaged;
  if (!first) return [{ text: 'Remove the odd member, empty its data directory, and add it again.' }];
  if (damaged.length * 2 >= topology.etcd.members.length) {
    return [
      {
        text: 'Too few sound members are left to copy from: restore every member from the last good snapshot.',
      },
    ];
  }
  return replaceMember(topology, first);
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
  proof: 'The CORRUPT alarm.',
  quietOn: ['A normal recovery from a snapshot at start'],
  remedy: 'Replace the member, so that it copies the data from the others, and disarm the alarm.',
  run(topology) {
    const alarm = raisedAlarm(topology, 'CORRUPT');
    return conclude(
      topology,
      alarm ? [problemOf(topology, alarm)] : [],
      alarmsWereRead(topology),
      ALARM_LIST,
    );
  },
};
