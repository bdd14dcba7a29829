import { needs, NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { undoWorkarounds } from '@/lib/fixes/cni';
import { GET } from '@/lib/fixes/commands';
import { onEach, readKubeletLog, restartKubelet } from '@/lib/fixes/services';
import { shouldBeNodes } from '@/lib/topology/nodes/expected';
import type { Quote } from '@/lib/topology/quote';
import type { Origin } from '@/lib/evidence/evidence';
import type { FixStep } from '@/lib/knowledge/fix';
import { isMaster, type Machine } from '@/lib/topology/machines';
import { isRegistered } from '@/lib/topology/membership';
import type { Topology } from '@/lib/topology/topology';
import { type NonEmpty, namesOf } from '@/lib/util/collections';
import { agree, count, who, list } from '@/lib/util/words';

function joinAgain(machine: Machine, { install }: Topology): FixStep {
  const restart = (text: string) => restartKubelet(machine, install, text);
  if (!machine.expected)
    return restart('If its Node was deleted, a restart of the kubelet registers it again.');
  return install.fixes.join({
    on: machine.name,
    isWorker: machine.roles.has('worker') && !isMaster(machine),
    restart,
  });
}

function describe(absent: NonEmpty<Machine>, reasons: Quote[], listing: Origin, topology: Topology): Problem {
  const { nodes } = topology.machines;
  const reportedFine = absent.every(({ expected }) => expected?.recap?.failed === false);
  return {
    severity: 'error',
    nodes: absent,
    title: `${who(absent, 'host')} ${agree(absent, 'is', 'are')} not registered in the cluster${reportedFine ? ', although the playbook ended without error' : ''}`,
    effect: `No Node has ${agree(absent, 'its', 'their')} name or address, so nothing is scheduled there. A kubelet registers its own Node, so its log holds the reason.`,
    evidence: [
      ...reasons,
      { origin: listing, subject: count(nodes.length, 'Node'), text: list(namesOf(nodes), 8) },
    ],
    fix: {
      steps: onEach(absent, (machine) => [
        ...undoWorkarounds(machine, topology),
        readKubeletLog(machine, topology.install, 'Read why its kubelet does not register.'),
        joinAgain(machine, topology),
      ]),
      confirm: { text: 'It is listed.', command: 'kubectl get nodes' },
    },
  };
}

export const nodeNotRegistered: Check = {
  id: 'node-not-registered',
  family: 'nodes',
  title: 'Host that is no Node',
  explanation:
    'An installer can finish without error while a kubelet never manages to register. The cluster then simply lacks that node, and nothing in it says so.',
  proof:
    "A host of the inventory or the play recap, a host whose kubelet is set up, or a running member of kubeadm's stacked etcd, is not in a whole list of Nodes.",
  quietOn: [
    'Hosts that run only etcd or a balancer',
    'Masters in a cluster whose masters run no kubelet',
    'A short name against its full one',
    'A filtered list of nodes',
    'localhost and bastions',
    'A kubelet before any init or join',
  ],
  remedy: "Read that kubelet's log, and join again.",
  symptom: true,
  showsLossOf: ['join-token', 'kubelet', 'registration', 'api-path', 'api-trust', 'join-settings'],
  explainedBy: ['bootstrap-token-expired', 'kubelet-not-running'],
  run(topology, { byCause }) {
    const { facts, machines } = topology;
    const reasons = shouldBeNodes(topology);
    if (reasons.size === 0) return NOT_APPLICABLE;
    const listing = facts.wholeListing('node');
    if (!listing) return needs(GET.nodes);
    const absent = [...reasons.keys()].filter((machine) => isRegistered(facts, machines, machine) === false);
    // When no expected name is a Node's, the inventory may only use other names for the same hosts.
    const mayBeAliases =
      absent.length === reasons.size &&
      absent.every(({ host }) => !host) &&
      absent.length <= machines.nodes.length &&
      absent.length > 1 &&
      !(
        absent.every(({ addresses }) => addresses.length > 0) &&
        machines.nodes.every(({ node }) => node.internalIps)
      );
    if (mayBeAliases) return needs('kubectl get nodes -o wide');
    const reasonsFor = (group: Machine[]) => group.flatMap((machine) => reasons.get(machine) ?? []);
    return byCause(absent).map((group) => describe(group, reasonsFor(group), listing, topology));
  },
};
