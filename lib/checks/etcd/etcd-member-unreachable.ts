import { quoteLogTail } from '@/lib/topology/quote';
import { isOutageConfirmed } from '@/lib/topology/etcd/outage';
import type { EtcdMemberView } from '@/lib/topology/etcd/view';
import type { Topology } from '@/lib/topology/topology';
import { machineOf, quoteState, everyMember } from '@/lib/topology/etcd/members';
import { marginOf, stateRow, etcdCheck, type EtcdProblem } from '@/lib/checks/etcd-check';
import { ENDPOINT_STATUS } from '@/lib/fixes/etcd/commands';
import { missingMajority } from '@/lib/topology/etcd/quorum';
import { serviceStep } from '@/lib/fixes/etcd/installation';

/** Without it, etcd-quorum-lost names the voters that are down. */
const hasQuorum = (topology: Topology) =>
  !missingMajority(topology) && (topology.etcd.quorum !== null || !isOutageConfirmed(topology.facts));

function problemOf(topology: Topology, member: EtcdMemberView): EtcdProblem {
  const { machine, learner } = member;
  const restart = 'Put that right, and start it again. It catches up by itself.';
  return {
    subject: member.name,
    severity: learner ? 'warning' : 'error',
    nodes: [machineOf(member)],
    title: `The etcd ${learner ? 'learner' : 'member'} on ${machine} is down`,
    effect: learner
      ? 'A learner has no vote, but it cannot be promoted until it is back.'
      : marginOf(topology),
    compared: topology.etcd.members.map(stateRow),
    evidence: [...quoteLogTail(topology.facts.host(machine), 'etcd'), quoteState(member)],
    fix: {
      steps: [
        serviceStep(topology, machine, 'logs', `Check that ${machine} is up, and read why etcd stopped.`),
        serviceStep(topology, machine, 'restart', restart),
      ],
      warning: learner ? undefined : 'Do not restart or upgrade another member until this one is back.',
    },
  };
}

export const etcdMemberUnreachable = etcdCheck({
  id: 'etcd-member-unreachable',
  title: 'An etcd member is down',
  explanation:
    'etcd works while most of its voters do, so a dead member goes unnoticed until a second one stops the cluster. An API server that uses only that member fails at once.',
  proof:
    'Its configured endpoint is silent while others answer, it is cut off from their leader, its peers cannot connect to it, or its static pod or service keeps failing.',
  quietOn: [
    'A member whose JSON gateway is off',
    'A member that Plumbline was not told to dial',
    'An endpoint that refuses our credentials',
    'A member that only Plumbline cannot reach',
  ],
  remedy: "Read the member's log, fix what stopped it, and start it again.",
  symptom: true,
  breaks: ['etcd'],
  showsLossOf: ['etcd-member', 'node-ready'],
  explainedBy: ['kubelet-not-running'],
  find(topology) {
    const down = topology.etcd.members.filter(({ state }) => state === 'down');
    return down
      .filter(({ learner }) => learner || hasQuorum(topology))
      .map((member) => problemOf(topology, member));
  },
  couldShow: (topology) => everyMember(topology, ({ state }) => state !== 'unknown') && hasQuorum(topology),
  needs: ENDPOINT_STATUS,
});
