import { needs, type Check, type Problem } from '@/lib/checks/check';
import { GET } from '@/lib/fixes/commands';
import { readAgentLog, readKubeletLog, restartKubelet } from '@/lib/fixes/services';
import { quoteCondition } from '@/lib/topology/quote';
import type { NodeCondition } from '@/lib/evidence/facts';
import type { FixStep } from '@/lib/knowledge/fix';
import type { NodeMachine } from '@/lib/topology/machines';
import { blockingCondition, conditionOf, isStarting } from '@/lib/topology/node-status';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, type NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { agree, who } from '@/lib/util/words';

interface Blocked {
  name: string;
  machine: NodeMachine;
  condition: NodeCondition;
}

function advise(
  group: NonEmpty<Blocked>,
  topology: Topology,
): Pick<Problem, 'title' | 'effect'> & { steps: FixStep[] } {
  const [{ machine, condition }] = group;
  const { install } = topology;
  if (condition.type === 'NetworkUnavailable') {
    return {
      title: `${who(group)} ${agree(group, 'is', 'are')} marked as having no network`,
      effect: 'No pod that needs the pod network is scheduled there.',
      steps: [
        condition.reason === 'NoRouteCreated'
          ? { text: "Read the cloud controller manager's log: it has not made this node's route." }
          : readAgentLog(machine, topology),
      ],
    };
  }
  if (condition.status === 'Unknown') {
    return {
      title: `${who(group)} ${agree(group, 'has', 'have')} stopped reporting`,
      effect:
        'The machine is down, its kubelet has stopped, or it cannot reach the API server; the API does not show which. Its pods are evicted after five minutes.',
      steps: [
        readKubeletLog(machine, install, "If the machine is up, its kubelet's last lines name the cause."),
        restartKubelet(machine, install, 'If the kubelet was only stopped, start it.'),
      ],
    };
  }
  return {
    title: `${who(group)} ${agree(group, 'is', 'are')} not ready`,
    effect: 'No new pod is scheduled there, and its pods leave their Services.',
    steps: [
      readKubeletLog(machine, install, "Read the kubelet's log for what lies behind the message above."),
    ],
  };
}

export const nodeNotReady: Check = {
  id: 'node-not-ready',
  family: 'nodes',
  title: 'Node not ready',
  explanation:
    'A node is NotReady when its kubelet says that something it needs is missing, or when the kubelet says nothing at all. This is a symptom: where the evidence shows the cause, it is listed beneath that.',
  proof: 'The Ready condition is not true, or NetworkUnavailable is.',
  quietOn: ["A new node's first two minutes"],
  remedy: "Repair the cause. The kubelet's log names it.",
  symptom: true,
  breaks: ['node-ready'],
  showsLossOf: ['kubelet', 'registration', 'api-path', 'api-trust', 'cni-plugin'],
  explainedBy: ['kubelet-not-running', 'cni-not-installed', 'cni-config-missing', 'cni-agent-not-running'],
  run(topology, { byCause }) {
    const { nodes } = topology.machines;
    if (!nodes.some((machine) => conditionOf(machine, 'Ready'))) return needs(GET.nodes);
    const blocked = nodes.flatMap((machine) => {
      const condition = blockingCondition(machine);
      return condition && !isStarting(machine) ? { name: machine.name, machine, condition } : [];
    });
    const alike = byCause(blocked).flatMap((group) => [
      ...groupBy(group, ({ condition }) => `${condition.type} ${condition.status}`).values(),
    ]);
    return alike.map((group) => {
      const { steps, ...words } = advise(group, topology);
      return {
        ...words,
        severity: 'error',
        nodes: group,
        evidence: group.map(({ machine, condition }) => quoteCondition(machine, condition)),
        fix: {
          steps,
          confirm: { text: 'The node is Ready.', command: sh`kubectl get node ${group[0].name}` },
        },
      };
    });
  },
};
