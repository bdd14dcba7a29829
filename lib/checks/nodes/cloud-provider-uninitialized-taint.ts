import type { Problem } from '@/lib/checks/check';
import { machineCheck, type Fault, type OnMachine, type Words } from '@/lib/checks/machine-check';
import { GET } from '@/lib/fixes/commands';
import { isNode, type Machine } from '@/lib/topology/machines';
import { quoteEvent, quoteNode } from '@/lib/topology/quote';
import type { FixStep } from '@/lib/knowledge/fix';
import { isStarting } from '@/lib/topology/node-status';
import { allStanding } from '@/lib/topology/standing';
import type { Topology } from '@/lib/topology/topology';
import { namesOf } from '@/lib/util/collections';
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

const showsTaints = ({ node }: Machine) => node?.taints;

const unscheduled = ({ facts }: Topology) => allStanding(facts, 'cloud-taint-untolerated').slice(0, 1);

const describe = (nodes: OnMachine<Fault>[], topology: Topology): Words => ({
  subject: 'cluster',
  affects: nodes,
  title: `${who(nodes) || 'Nodes'} still ${agree(nodes, 'waits', 'wait')} for a cloud controller`,
  settle: { text: 'See which nodes still have the taint.', command: SHOW_TAINTS },
  effect: 'Ordinary pods, CoreDNS among them, are not scheduled there.',
  evidence: [...nodes.flatMap(({ quotes }) => quotes), ...unscheduled(topology).map(quoteEvent)],
  fix: {
    steps: [
      findController(topology),
      {
        text: 'Only if you want no cloud integration: take --cloud-provider=external off the kubelets, and remove the taint.',
        command: sh`kubectl taint nodes ${nodes.length > 0 ? namesOf(nodes) : '--all'} ${`${TAINT}-`}`,
      },
    ],
    confirm: { text: 'The taint is gone.', command: SHOW_TAINTS },
  },
});

/** Where no Node shows its taints, the scheduler's word has to do. */
function fromScheduler(topology: Topology): Problem[] | undefined {
  const { nodes } = topology.machines;
  if (nodes.some(showsTaints) || unscheduled(topology).length === 0) return undefined;
  const areAllNew = nodes.length > 0 && nodes.every((machine) => isStarting(machine, GRACE_MS));
  return areAllNew ? [] : [{ severity: 'error', nodes: [], evidence: [], ...describe([], topology) }];
}

export const cloudProviderUninitializedTaint = machineCheck({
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
  look(machine) {
    if (!isNode(machine) || machine.node.providerId || isStarting(machine, GRACE_MS)) return undefined;
    const isTainted = machine.node.taints?.some(({ key }) => key === TAINT);
    return isTainted ? { quotes: [quoteNode(machine, 'taints', 'spec.taints', TAINT)] } : undefined;
  },
  couldShow: showsTaints,
  needs: GET.nodes,
  otherwise: fromScheduler,
  describe,
});
