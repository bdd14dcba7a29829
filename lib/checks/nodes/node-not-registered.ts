import { needs, NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { GET } from '@/lib/fixes/commands';
import { onEach, readKubeletLog, restartKubelet } from '@/lib/fixes/services';
import { quoteHost, quoteValue, type Quote } from '@/lib/topology/quote';
import type { Origin } from '@/lib/evidence/evidence';
import { originOf, type Known } from '@/lib/evidence/known';
import type { FixStep } from '@/lib/knowledge/fix';
import { SUBNET_ENV, subnetEnvCopies } from '@/lib/topology/cni/flannel-hosts';
import { isMaster, type Machine } from '@/lib/topology/machines';
import { hasJoined, isRegistered } from '@/lib/topology/membership';
import type { Topology } from '@/lib/topology/topology';
import type { NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { agree, count, who, list } from '@/lib/util/words';

/** Names that give away a host of a play which was never meant to be a node. */
const HELPER_HOST =
  /(^|[^a-z])(etcd|lb|haproxy|balancer|loadbalancer|proxy|bastion|jump|nfs|registry)([^a-z]|$)/i;

function isExpectedToJoin({ expected, roles, name }: Machine, mastersRunKubelets: boolean): boolean {
  if (!expected) return false;
  if (expected.roles.length === 0) return roles.size === 0 && !HELPER_HOST.test(name);
  return roles.has('worker') || (roles.has('control-plane') && mastersRunKubelets);
}

/** An inventory that names it, even with no role, is where its roles come from. */
function isOnlyInRecap(expected: Known<'expectedHost'>): boolean {
  const [roles, recap] = [originOf(expected, 'roles'), originOf(expected, 'recap')];
  return expected.recap !== undefined && roles.source === recap.source && roles.line === recap.line;
}

function quoteExpected({ origin, name, recap }: Known<'expectedHost'>): Quote {
  if (!recap) return quoteValue(origin, 'Expected hosts', 'name', name);
  return quoteValue(origin, 'Play recap', name, recap.failed ? 'failed' : 'no task failed');
}

/** Why each machine should be a Node. */
function shouldBeNodes({ machines, etcd, install, facts }: Topology): Map<Machine, Quote> {
  const reasons = new Map<Machine, Quote>();
  const { mastersStandApart, stacksEtcdInPods } = install.profile.traits;
  const mastersRunKubelets =
    (install.installer !== null && !mastersStandApart) || machines.nodes.some(isMaster);
  // An inventory with its workers says better than a recap who is meant to join: its jump hosts are left out.
  const workersAreListed = facts.all('expectedHost').some(({ roles }) => roles.includes('worker'));
  for (const machine of machines.all) {
    const { expected, host, node } = machine;
    if (mastersStandApart && !node && isMaster(machine)) continue;
    const isOutsider = workersAreListed && expected && isOnlyInRecap(expected);
    if (expected && (node ?? (!isOutsider && isExpectedToJoin(machine, mastersRunKubelets))))
      reasons.set(machine, quoteExpected(expected));
    else if (host && hasJoined(machine))
      reasons.set(machine, quoteHost(host, 'Its kubelet is set up for a cluster.'));
  }
  // kubeadm's own etcd is a static pod, so a member that answers has a kubelet behind it.
  const members = etcd.members.map((member) => ({ member, machine: machines.named(member.machine) }));
  if (!stacksEtcdInPods || etcd.layout !== 'stacked' || !members.some(({ machine }) => machine?.node))
    return reasons;
  for (const { member, machine } of members) {
    if (machine && member.state === 'healthy')
      reasons.set(machine, quoteValue(member.origin, 'etcd', 'running member', member.name));
  }
  return reasons;
}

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
  const { facts, machines, install } = topology;
  const copiedTo = new Set(subnetEnvCopies(facts, machines).map(({ to }) => to));
  const reportedFine = absent.every(({ expected }) => expected?.recap?.failed === false);
  const undoCopy = ({ name }: Machine): FixStep => ({
    text: 'Undo the copy of subnet.env first. flannel writes that file once the node has joined, so copying it only hid the failure.',
    on: name,
    command: sh`sudo rm ${SUBNET_ENV}`,
  });
  return {
    severity: 'error',
    nodes: absent,
    title: `${who(absent, 'host')} ${agree(absent, 'is', 'are')} not registered in the cluster${reportedFine ? ', although the playbook ended without error' : ''}`,
    effect: `No Node has ${agree(absent, 'its', 'their')} name or address, so nothing is scheduled there. A kubelet registers its own Node, so its log holds the reason.`,
    evidence: [
      ...reasons,
      {
        origin: listing,
        subject: count(machines.nodes.length, 'Node'),
        text: list(
          machines.nodes.map(({ name }) => name),
          8,
        ),
      },
    ],
    fix: {
      steps: onEach(absent, (machine) => [
        ...(copiedTo.has(machine) ? [undoCopy(machine)] : []),
        readKubeletLog(machine, install, 'Read why its kubelet does not register.'),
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
    return byCause(absent).map((group) =>
      describe(
        group,
        group.flatMap((machine) => reasons.get(machine) ?? []),
        listing,
        topology,
      ),
    );
  },
};
