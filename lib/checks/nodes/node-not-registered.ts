import { needs, NOT_APPLICABLE, type Check } from '@/lib/checks/check';
import { GET } from '@/lib/checks/commands';
import type { FixStep, Quote } from '@/lib/checks/finding';
import { onEach, readKubeletLog, restartKubelet } from '@/lib/checks/fixes/services';
import { quoteValue } from '@/lib/checks/quote';
import { isRancher } from '@/lib/topology/install';
import { isMaster, type Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { isNonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { agree, count, who } from '@/lib/util/words';

/** Why each machine should be a Node. */
function shouldBeNodes({ machines, etcd, install }: Topology): Map<Machine, Quote> {
  const reasons = new Map<Machine, Quote>();
  const mastersRunKubelets = install.installer !== null || machines.nodes.some(isMaster);
  for (const machine of machines.all) {
    const { roles, origin } = machine.expected ?? {};
    const runsKubelet =
      roles?.length === 0 ||
      roles?.includes('worker') ||
      (roles?.includes('control-plane') && mastersRunKubelets);
    if (origin && runsKubelet)
      reasons.set(machine, quoteValue(origin, 'Expected hosts', 'name', machine.name));
  }
  // kubeadm's own etcd is a static pod, so a member that answers has a kubelet behind it.
  const members = etcd.members.map((member) => ({ member, machine: machines.named(member.machine) }));
  if (
    install.installer !== 'kubeadm' ||
    etcd.layout !== 'stacked' ||
    !members.some(({ machine }) => machine?.node)
  )
    return reasons;
  for (const { member, machine } of members) {
    if (machine && member.state === 'healthy')
      reasons.set(machine, quoteValue(member.origin, 'etcd', 'running member', member.name));
  }
  return reasons;
}

function joinAgain(machine: Machine, { install }: Topology): FixStep {
  if (!machine.expected)
    return restartKubelet(
      machine,
      install,
      'If its Node was deleted, a restart of the kubelet registers it again.',
    );
  if (install.installer === 'kubespray') {
    const command = isMaster(machine)
      ? 'ansible-playbook -i INVENTORY -b cluster.yml'
      : sh`ansible-playbook -i INVENTORY -b scale.yml --limit=${machine.name}`;
    return { text: 'Once that is repaired, run the playbook again.', command };
  }
  if (isRancher(install))
    return restartKubelet(
      machine,
      install,
      `Check server and token in /etc/rancher/${install.installer}/config.yaml, then restart it.`,
    );
  if (install.installer !== 'kubeadm')
    return restartKubelet(machine, install, 'Once that is repaired, restart the kubelet.');
  return {
    text: `If it never joined, print a fresh join command on a master, and run that on ${machine.name}.`,
    command: 'sudo kubeadm token create --print-join-command',
  };
}

export const nodeNotRegistered: Check = {
  id: 'node-not-registered',
  family: 'nodes',
  title: 'Host that is no Node',
  explanation:
    'An installer can finish without error while a kubelet never manages to register. The cluster then simply lacks that node, and nothing in it says so.',
  proof: "An expected host, or a running member of kubeadm's stacked etcd, is not in a whole list of Nodes.",
  quietOn: [
    'Hosts that run only etcd or a balancer',
    'Masters in a cluster whose masters run no kubelet',
    'A short name against its full one',
    'A filtered list of nodes',
  ],
  remedy: "Read that kubelet's log, and join again.",
  run(topology) {
    const reasons = shouldBeNodes(topology);
    if (reasons.size === 0) return NOT_APPLICABLE;
    const listing = topology.facts.wholeListing('node');
    if (!listing) return needs(GET.nodes);
    const absent = [...reasons.keys()].filter(({ node }) => !node);
    if (!isNonEmpty(absent)) return [];
    return [
      {
        severity: 'error',
        nodes: absent,
        title: `${who(absent, 'host')} ${agree(absent, 'is', 'are')} not registered in the cluster`,
        effect: `No Node has ${agree(absent, 'its', 'their')} name or address, so nothing is scheduled there.`,
        evidence: [
          ...absent.flatMap((machine) => reasons.get(machine) ?? []),
          {
            origin: listing,
            subject: count(topology.machines.nodes.length, 'Node'),
            text: `none is ${who(absent, 'such host')}`,
          },
        ],
        fix: {
          steps: onEach(absent, (machine) => [
            readKubeletLog(machine, topology.install, 'Read why its kubelet does not register.'),
            joinAgain(machine, topology),
          ]),
          confirm: { text: 'It is listed.', command: 'kubectl get nodes' },
        },
      },
    ];
  },
};
