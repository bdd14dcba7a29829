import { needs, type Check } from '@/lib/checks/check';
import { GET } from '@/lib/fixes/commands';
import { quoteEvent, quoteNode } from '@/lib/topology/quote';
import type { FixStep } from '@/lib/knowledge/fix';
import { isStarting } from '@/lib/topology/node-status';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';
import { agree, who } from '@/lib/util/words';

const TAINT = 'node.cloudprovider.kubernetes.io/uninitialized';
const SHOW_TAINTS = "kubectl get nodes -o 'custom-columns=NAME:.metadata.name,TAINTS:.spec.taints[*].key'";
/** A cloud controller is often installed just after the first nodes join. */
const GRACE_MS = 5 * 60_000;

function findController({ facts }: Topology): FixStep {
  const pod = facts.all('program').find(({ program }) => program === 'cloud-controller-manager')?.pod;
  if (!pod)
    return {
      text: "Install your cloud's controller manager. If it is installed, read its log.",
      command: "kubectl get pods -A | grep -Ei 'cloud|ccm|cpi'",
    };
  return {
    text: 'Read why the cloud controller manager does not initialise nodes. If it fails on DNS, give it dnsPolicy Default: CoreDNS waits for this same taint.',
    command: sh`kubectl -n ${pod.namespace} logs ${pod.name} --tail=30`,
  };
}

export const cloudProviderUninitializedTaint: Check = {
  id: 'cloud-provider-uninitialized-taint',
  family: 'nodes',
  title: 'Node waits for a cloud controller',
  explanation:
    'A kubelet started with --cloud-provider=external taints its own Node until a cloud controller manager has looked the machine up. If none runs, or it cannot reach the cloud, the nodes are Ready and nothing is scheduled on them.',
  proof: `The taint ${TAINT} stays, and the Node has no providerID.`,
  quietOn: ["A new node's first five minutes"],
  remedy: 'Repair or install the cloud controller manager.',
  breaks: ['cni-plugin'],
  explainedBy: ['cloud-metadata-unreachable'],
  run(topology) {
    const { machines, facts } = topology;
    const showsTaints = machines.nodes.some(({ node }) => node.taints);
    const unscheduled = facts
      .all('event')
      .filter(({ type }) => type === 'cloud-taint-untolerated')
      .slice(0, 1);
    if (!showsTaints && unscheduled.length === 0) return needs(GET.nodes);
    const nodes = machines.nodes.filter(
      (machine) =>
        machine.node.taints?.some(({ key }) => key === TAINT) &&
        !machine.node.providerId &&
        !isStarting(machine, GRACE_MS),
    );
    const areAllNew =
      machines.nodes.length > 0 && machines.nodes.every((machine) => isStarting(machine, GRACE_MS));
    if (showsTaints ? nodes.length === 0 : areAllNew) return [];
    return [
      {
        subject: 'cluster',
        severity: 'error',
        nodes,
        affects: nodes,
        title: `${who(nodes) || 'Nodes'} still ${agree(nodes, 'waits', 'wait')} for a cloud controller`,
        settle: showsTaints
          ? undefined
          : { text: 'See which nodes still have the taint.', command: SHOW_TAINTS },
        effect: 'Ordinary pods, CoreDNS among them, are not scheduled there.',
        evidence: [
          ...nodes.map((machine) => quoteNode(machine, 'taints', 'spec.taints', TAINT)),
          ...unscheduled.map(quoteEvent),
        ],
        fix: {
          steps: [
            findController(topology),
            {
              text: 'Only if you want no cloud integration: take --cloud-provider=external off the kubelets, and remove the taint.',
              command: sh`kubectl taint nodes ${showsTaints ? nodes.map(({ name }) => name) : '--all'} ${`${TAINT}-`}`,
            },
          ],
          confirm: {
            text: 'The taint is gone.',
            command: SHOW_TAINTS,
          },
        },
      },
    ];
  },
};
