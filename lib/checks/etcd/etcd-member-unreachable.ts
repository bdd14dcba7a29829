import type { Check, Problem } from '@/lib/checks/check';
import { quoteLogTail } from '@/lib/topology/quote';
import { isOutageConfirmed } from '@/lib/topology/etcd/outage';
import type { EtcdMemberView } from '@/lib/topology/etcd/view';
import type { Topology } from '@/lib/topology/topology';
import { confirmHealth } from '@/lib/fixes/etcd/etcdctl';
import { machineOf, quoteState } from '@/lib/topology/etcd/members';
import { conclude, marginOf, stateRow } from '@/lib/checks/etcd-check';
import { ENDPOINT_STATUS } from '@/lib/fixes/etcd/commands';
import { missingMajority } from '@/lib/topology/etcd/quorum';
import { serviceStep } from '@/lib/fixes/etcd/installation';

function problemOf(topology: Topology, member: EtcdMemberView): Problem {
  const { machine, learner } = member;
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
        serviceStep(
          topology,
          machine,
          'restart',
          'Put that right, and start it again. It catches up by itself.',
        ),
      ],
      warning: learner ? undefined : 'Do not restart or upgrade another member until this one is back.',
      confirm: confirmHealth(topology),
    },
  };
}

export const etcdMemberUnreachable: Check = {
  id: 'etcd-member-unreachable',
  family: 'etcd',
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
  run(topology) {
    const { members, quorum } = topology.etcd;
    // Without quorum, etcd-quorum-lost names the voters that are down.
    const hasQuorum = !missingMajority(topology) && (quorum !== null || !isOutageConfirmed(topology.facts));
    const down = members.filter(({ state, learner }) => state === 'down' && (learner || hasQuorum));
    const allSeen = members.length > 0 && members.every(({ state }) => state !== 'unknown');
    const problems = down.map((member) => problemOf(topology, member));
    return conclude(topology, problems, allSeen && hasQuorum, ENDPOINT_STATUS);
  },
};
