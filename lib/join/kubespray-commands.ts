import type { FixStep } from '@/lib/knowledge/fix';
import { familyOf } from '@/lib/net/range';
import { sh } from '@/lib/util/shell';
import { isAtLeast } from '@/lib/util/version';
import { joinsAsMaster, type JoinInput } from './endpoint';
import type { JoinCommands } from './types';

const INVENTORY = 'inventory/mycluster/inventory.ini';

const playbook = (...args: string[]) => sh`ansible-playbook -i ${INVENTORY} --become ${args}`;

/** The groups were renamed in kubespray 2.16, which installs 1.20. Later releases still read the old names. */
function groupsOf({ newcomer, topology: { install, etcd, machines } }: JoinInput): string[] {
  const isOld = isAtLeast(install.version, '1.20') === false;
  if (!joinsAsMaster(newcomer)) return [isOld ? 'kube-node' : 'kube_node'];
  const etcdIsApart =
    etcd.members.length > 0 && !etcd.members.some(({ machine }) => machines.nodeNamed(machine));
  return [isOld ? 'kube-master' : 'kube_control_plane', ...(etcdIsApart ? [] : ['etcd'])];
}

function inventoryStep(input: JoinInput, groups: string[]): FixStep {
  const { name, address } = input.newcomer;
  const host = `${name} ansible_host=${address} ${familyOf(address) === 6 ? 'ip6' : 'ip'}=${address}`;
  return {
    text: `Add these lines to your inventory, each as the last of its group. The commands call it ${INVENTORY}.`,
    command: [`[all]\n${host}`, ...groups.map((group) => `[${group}]\n${name}`)].join('\n\n'),
  };
}

export function kubesprayCommands(input: JoinInput): JoinCommands {
  const { newcomer, topology } = input;
  const groups = groupsOf(input);
  const inventory = inventoryStep(input, groups);
  const where = `Use the kubespray release that installed ${topology.install.version ?? 'this cluster'}.`;
  if (!joinsAsMaster(newcomer)) {
    // The playbooks moved into a folder in kubespray 2.22, which installs 1.26.
    const facts = isAtLeast(topology.install.version, '1.26') === false ? 'facts.yml' : 'playbooks/facts.yml';
    return {
      before: [inventory, { text: 'Refresh the facts of all hosts.', command: playbook(facts) }],
      join: { text: `Add the worker. ${where}`, command: playbook('scale.yml', `--limit=${newcomer.name}`) },
      after: [],
    };
  }
  // Kubespray refuses an even number of etcd members unless it is told not to.
  const voters = topology.etcd.quorum?.voters ?? 0;
  const isEven = groups.includes('etcd') && voters % 2 === 1;
  return {
    before: [inventory],
    join: {
      text: `Run cluster.yml: scale.yml cannot add a master. ${where}`,
      command: playbook('cluster.yml', ...(isEven ? ['-e', 'ignore_assert_errors=yes'] : [])),
    },
    after: [
      {
        text: 'On every worker, restart the local API proxy, so that it uses the new master. If you have a balancer, add the master there instead.',
        command: 'sudo crictl ps -q --name nginx-proxy | xargs -r sudo crictl stop',
      },
    ],
  };
}
