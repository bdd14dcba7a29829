import { needs, type Check, type Problem } from '@/lib/checks/check';
import { GET } from '@/lib/checks/commands';
import { newMachineId } from '@/lib/checks/fixes/nodes';
import { onEach, restartKubelet } from '@/lib/checks/fixes/services';
import { quoteNode } from '@/lib/checks/quote';
import type { Install } from '@/lib/topology/install';
import type { NodeMachine } from '@/lib/topology/machines';
import { isSilent } from '@/lib/topology/node-status';
import { shared, unique, type NonEmpty } from '@/lib/util/collections';
import { who } from '@/lib/util/words';

/** Containers on one host share its kernel, and with it the boot id and the product UUID. */
function areContainers(nodes: NodeMachine[]): boolean {
  const bootIds = unique(nodes.map(({ node }) => node.bootId));
  return bootIds.length === 1 && !!bootIds[0];
}

const clones = (nodes: NodeMachine[], field: 'machineId' | 'systemUuid') =>
  shared(nodes, ({ node }) => node[field]?.toLowerCase() || null).filter(
    ([, group]) => !areContainers(group),
  );

const SHOW_IDS = {
  text: 'Each node has ids of its own.',
  command:
    'kubectl get nodes -o custom-columns=NAME:.metadata.name,ID:.status.nodeInfo.machineID,UUID:.status.nodeInfo.systemUUID',
};

function sameMachineId(id: string, nodes: NonEmpty<NodeMachine>, install: Install): Problem {
  return {
    severity: 'warning',
    nodes,
    title: `${who(nodes)} share one machine-id`,
    effect:
      'systemd derives MAC addresses and DHCP identities from it, so they can end up with the same tunnel MAC or the same address.',
    evidence: nodes.map((machine) => quoteNode(machine, 'machineId', 'machineID', id)),
    fix: {
      steps: onEach(nodes.slice(1), (machine) => [
        newMachineId(machine),
        restartKubelet(machine, install, 'Restart the kubelet, so that it reports the new id.'),
      ]),
      warning: 'A host that uses DHCP may get another address at its next boot.',
      confirm: SHOW_IDS,
    },
  };
}

function sameUuid(id: string, nodes: NonEmpty<NodeMachine>): Problem {
  return {
    severity: 'warning',
    nodes,
    title: `${who(nodes)} share one product UUID`,
    effect:
      'Cloud controllers, storage drivers and Weave Net tell machines apart by it, and would take these for one.',
    evidence: nodes.map((machine) => quoteNode(machine, 'systemUuid', 'systemUUID', id)),
    fix: {
      steps: [{ text: 'Give each machine its own UUID in the hypervisor or the firmware, and restart it.' }],
      confirm: SHOW_IDS,
    },
  };
}

export const duplicateMachineId: Check = {
  id: 'duplicate-machine-id',
  family: 'nodes',
  title: 'Cloned machine identity',
  explanation:
    'A machine cloned from a running image keeps its /etc/machine-id, and sometimes its product UUID. Kubernetes tolerates that, but tunnel MACs, DHCP leases and some CNIs are derived from them.',
  proof: 'Two Nodes report the same machineID or systemUUID.',
  quietOn: ['Containers as nodes, which share a kernel', 'A stale Node that has stopped reporting'],
  remedy: 'Regenerate the id on all but one.',
  run({ machines, install }) {
    if (!machines.nodes.some(({ node }) => node.machineId !== undefined || node.systemUuid !== undefined))
      return needs(GET.nodes);
    const live = machines.nodes.filter((machine) => !isSilent(machine));
    const byMachineId = clones(live, 'machineId');
    // Without a product UUID, the kubelet reports the machine-id in its place.
    const byUuid = clones(live, 'systemUuid').filter(([uuid]) => !byMachineId.some(([id]) => id === uuid));
    return [
      ...byMachineId.map(([id, nodes]) => sameMachineId(id, nodes, install)),
      ...byUuid.map(([id, nodes]) => sameUuid(id, nodes)),
    ];
  },
};
