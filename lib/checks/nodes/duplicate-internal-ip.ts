import { needs, type Check } from '@/lib/checks/check';
import { GET } from '@/lib/fixes/commands';
import { onEach, restartKubelet } from '@/lib/fixes/services';
import { quoteNode } from '@/lib/topology/quote';
import type { FixStep } from '@/lib/knowledge/fix';
import type { Install } from '@/lib/topology/install';
import type { NodeMachine } from '@/lib/topology/machines';
import { isSilent } from '@/lib/topology/node-status';
import { shared } from '@/lib/util/collections';
import { who } from '@/lib/util/words';

const setNodeIp = (machine: NodeMachine, install: Install): FixStep[] => [
  {
    text: `Find its address on the network that the nodes share. Set that ${install.fixes.nodeIpPlace}.`,
    on: machine.name,
    command: 'ip -br addr',
  },
  restartKubelet(machine, install, 'Restart the kubelet.'),
];

export const duplicateInternalIp: Check = {
  id: 'duplicate-internal-ip',
  family: 'nodes',
  title: 'Two nodes with one InternalIP',
  explanation:
    'Unless it is told otherwise, a kubelet reports the address of its default route. With Vagrant that is 10.0.2.15 on every machine. The API server dials that address for logs, exec and port-forward, and reaches the wrong kubelet: "pod does not exist".',
  proof: 'Two Nodes that both report have the same InternalIP.',
  quietOn: [
    'A stale Node whose address went to its replacement',
    'An extra address that is not the first of its family',
  ],
  remedy: 'Give each kubelet its address with --node-ip.',
  breaks: ['underlay'],
  run({ machines, install }) {
    if (!machines.nodes.some(({ node }) => node.internalIps)) return needs(GET.nodes);
    const live = machines.nodes.filter((machine) => !isSilent(machine));
    // The API server dials only the first.
    return shared(live, ({ node }) => node.internalIps?.[0]).map(([ip, nodes]) => ({
      subject: ip,
      severity: 'error',
      nodes,
      title: `${who(nodes)} report the same InternalIP, ${ip}`,
      effect:
        'kubectl logs, exec and metrics reach the wrong kubelet, and Services that point at hostNetwork pods reach the wrong host.',
      compared: [
        ...nodes.map(({ name }) => ({ label: name, value: ip, wrong: true })),
        { label: 'expected', value: 'an address of its own for each' },
      ],
      evidence: nodes.map((machine) => quoteNode(machine, 'internalIps', 'InternalIP', ip)),
      fix: {
        steps: onEach(nodes, (machine) => setNodeIp(machine, install)),
        confirm: { text: 'Each node has its own INTERNAL-IP.', command: 'kubectl get nodes -o wide' },
      },
    }));
  },
};
