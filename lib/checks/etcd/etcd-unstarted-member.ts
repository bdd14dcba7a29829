import { backUpCluster } from '@/lib/fixes/backup';
import type { FixStep } from '@/lib/knowledge/fix';
import { isLost } from '@/lib/topology/etcd/health';
import { etcdEvents } from '@/lib/topology/etcd/log';
import type { EtcdMemberView } from '@/lib/topology/etcd/view';
import { isLater } from '@/lib/evidence/order';
import type { Topology } from '@/lib/topology/topology';
import { listMembers, removeMember } from '@/lib/fixes/etcd/etcdctl';
import { openWith, serviceStep } from '@/lib/fixes/etcd/installation';
import { isJoining, machineOf, quoteMember } from '@/lib/topology/etcd/members';
import { marginOf, stateRow, etcdCheck, type EtcdProblem } from '@/lib/checks/etcd-check';
import { MEMBER_LIST } from '@/lib/fixes/etcd/commands';
import { carryOnAlone } from '@/lib/fixes/etcd/one-member';

/** What `member add` prints, with its empty lines, and the next prompt. */
const LINES_TO_NEXT_LIST = 9;

/** The list comes straight after `member add`, before anyone could have started the member. */
function wasJustAdded({ facts, etcd }: Topology, { id, machine }: EtcdMemberView): boolean {
  const added = etcdEvents(facts, 'etcd-member-announced').find(({ subject }) => subject === id)?.origin;
  const listed = facts.wholeListing('etcdMember');
  if (!added || !listed || !isLater(listed, added) || etcd.quorum?.held === false) return false;
  const hasTried = facts
    .host(machine)
    .on('event')
    .some(({ type }) => type !== 'etcd-member-announced');
  return !hasTried && (listed.line ?? 0) - (added.line ?? 0) <= LINES_TO_NEXT_LIST;
}

/** Removing a member is itself a write, and needs quorum. */
function giveUp(topology: Topology, member: EtcdMemberView): FixStep[] {
  const { quorum, members } = topology.etcd;
  const survivor = members.find((each) => !isLost(each) && !each.learner);
  if (quorum?.held === false && survivor) return carryOnAlone(topology, survivor.machine);
  return openWith('Or, if it is not coming, remove it.', [
    ...backUpCluster(topology, member),
    removeMember(topology, 'Remove the member.', member),
  ]);
}

function problemOf(topology: Topology, member: EtcdMemberView): EtcdProblem {
  const { machine, learner, peerUrls } = member;
  const advice = `Read why it does not start. It needs an empty data directory, initial-cluster-state "existing" and the peer URL ${peerUrls.join()}.`;
  return {
    subject: member.id ?? machine,
    severity: learner ? 'warning' : 'error',
    nodes: [machineOf(member)],
    title: `${machine} was added to etcd${learner ? ' as a learner' : ''} and never started`,
    effect: learner
      ? 'etcd takes one learner at a time by default, so no other member can join.'
      : `It counts towards quorum without voting. ${marginOf(topology)}`,
    compared: topology.etcd.members.map(stateRow),
    evidence: [quoteMember(topology, member, 'unstarted')],
    fix: {
      steps: [serviceStep(topology, machine, 'logs', advice), ...giveUp(topology, member)],
      warning: 'If you added it a moment ago, start it rather than remove it.',
      confirm: listMembers(topology, 'No member should be unstarted.'),
    },
  };
}

export const etcdUnstartedMember = etcdCheck({
  id: 'etcd-unstarted-member',
  title: 'An etcd member was added and never started',
  explanation:
    'A failed join leaves its member in the list. A voter raises the quorum from the moment it is added, and a learner blocks the next join.',
  proof: 'A member has no name and no client URL.',
  quietOn: [
    "The first five minutes after the member's Node registered",
    'A list taken straight after "member add"',
  ],
  remedy: 'Start the member, or remove it.',
  symptom: true,
  breaks: ['etcd'],
  explainedBy: [
    'etcd-cluster-id-mismatch',
    'etcd-initial-cluster-mismatch',
    'etcd-cert-missing-san',
    'advertise-address-wrong-interface',
    'clock-skew',
    'kubelet-not-running',
    'host-disk-full',
    'etcd-peer-url-loopback',
    'etcd-peer-scheme-mismatch',
  ],
  find: (topology, { isExplained }) =>
    topology.etcd.members
      .filter((member) => member.state === 'unstarted' && !isJoining(topology, member))
      .filter((member) => isExplained(machineOf(member)) || !wasJustAdded(topology, member))
      .map((member) => problemOf(topology, member)),
  couldShow: ({ facts }) => facts.one('etcdMember'),
  needs: MEMBER_LIST,
});
