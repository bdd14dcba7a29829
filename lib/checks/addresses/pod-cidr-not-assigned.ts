import { needs, NOT_APPLICABLE, type Check } from '@/lib/checks/check';
import { GET } from '@/lib/fixes/commands';
import { CONFIRM_RANGES, freeRange, setClusterCidr } from '@/lib/fixes/ranges';
import { restartAllAgents } from '@/lib/fixes/services';
import { quoteValue, type Quote } from '@/lib/topology/quote';
import { cniTitle } from '@/lib/knowledge/cnis';
import type { FixStep } from '@/lib/knowledge/fix';
import { isSilent, isStarting } from '@/lib/topology/node-status';
import { cidrsOf, typedInit } from '@/lib/topology/range-settings';
import type { Topology } from '@/lib/topology/topology';
import { agree, who } from '@/lib/util/words';
import { isExhausted } from '@/lib/topology/cni/capacity';
import { exhaustionMessages, unassignedNodes } from '@/lib/topology/ranges/unassigned';

/** The setting which shows that nothing hands out podCIDRs. */
function allocatorOff({ facts, ranges, network }: Topology): Quote | undefined {
  const [manager] = ranges.controllerManagers;
  if (manager && ranges.allocates === false) {
    const value = manager.flags['allocate-node-cidrs'] ?? 'not set';
    const program = `kube-controller-manager on ${manager.host}`;
    return quoteValue(manager.origin, program, '--allocate-node-cidrs', value);
  }
  if (manager || ranges.allocates || network.blocks.length > 0) return undefined;
  const [kubeadm, init] = [facts.one('kubeadmConfig'), typedInit(facts)];
  if (kubeadm?.podRanges.length === 0)
    return quoteValue(kubeadm.origin, 'kubeadm-config', 'networking.podSubnet', 'not set');
  return !kubeadm && init?.podRanges?.length === 0
    ? quoteValue(init.origin, 'kubeadm init', '--pod-network-cidr', 'not given')
    : undefined;
}

function turnAllocatorOn(topology: Topology): FixStep[] {
  const range = cidrsOf(topology.network.pools).join() || freeRange(topology);
  return [...setClusterCidr(topology, range), restartAllAgents(topology)];
}

const START_ALLOCATOR = {
  text: 'Get the controller manager running. It then assigns the missing ranges by itself.',
  command: 'kubectl -n kube-system get pods -l component=kube-controller-manager',
};

const READ_ALLOCATOR = {
  text: 'If it runs, read why it gives out no range.',
  command: 'kubectl -n kube-system logs -l component=kube-controller-manager --tail=500 | grep -i cidr',
};

const ASK_ALLOCATOR = {
  text: 'See whether the controller manager hands out ranges, and from which.',
  command: GET.controlPlane,
};

export const podCidrNotAssigned: Check = {
  id: 'pod-cidr-not-assigned',
  family: 'addresses',
  title: 'Node without a pod CIDR',
  explanation:
    "flannel and several other CNIs take a node's pod range from its spec.podCIDR. The controller manager fills that in only when it is told to, which kubeadm does when it is given a pod subnet. Without it the CNI exits, and no pod on the node gets an address.",
  proof: 'The CNI needs spec.podCIDR, a node has none or its CNI logs so, and the range is not full.',
  quietOn: [
    'CNIs with their own address management, such as Calico and Cilium',
    'flannel with its subnets in etcd',
    'A full range, which has its own check',
  ],
  remedy: 'Run the controller manager with --allocate-node-cidrs and --cluster-cidr.',
  breaks: ['pod-range'],
  explainedBy: ['pod-cidr-outside-cluster-cidr', 'kubeadm-config-key-ignored'],
  run(topology) {
    const { network, machines } = topology;
    const unassigned = unassignedNodes(topology);
    if (unassigned.length === 0 && network.ipam !== 'podCIDR') return NOT_APPLICABLE;
    if (unassigned.length === 0)
      return machines.nodes.some(({ node }) => node.podCidrs) ? [] : needs(GET.nodes);
    const off = allocatorOff(topology);
    if (!off && (isExhausted(topology, unassigned) || exhaustionMessages(topology).length > 0)) return [];
    const nodes = unassigned.filter(({ machine }) => off ?? !(machine && isStarting(machine)));
    if (nodes.length === 0) return [];
    const neverAllocated = off ?? (network.blocks.length === 0 && !topology.ranges.allocates);
    return [
      {
        subject: 'cluster',
        severity: 'error',
        nodes,
        // Where no node has a range, the others' CNI fails for the same reason.
        affects: [...nodes, ...(network.blocks.length === 0 ? machines.all : [])].filter(({ name }) => {
          const machine = machines.named(name);
          return !machine || !isSilent(machine);
        }),
        title: `${who(nodes)} ${agree(nodes, 'has', 'have')} no pod CIDR${off ? ': the controller manager does not assign any' : ''}`,
        effect: `${cniTitle(network.cni)} cannot start without one, so no pod there gets an address.`,
        settle: (off ?? topology.ranges.allocates) ? undefined : ASK_ALLOCATOR,
        evidence: [...nodes.flatMap(({ quotes }) => quotes), ...(off ? [off] : [])],
        fix: {
          steps: neverAllocated ? turnAllocatorOn(topology) : [START_ALLOCATOR, READ_ALLOCATOR],
          confirm: CONFIRM_RANGES,
        },
      },
    ];
  },
};
