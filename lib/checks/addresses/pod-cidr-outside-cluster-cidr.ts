import { needs, NOT_APPLICABLE, type Check } from '@/lib/checks/check';
import { GET } from '@/lib/checks/commands';
import { reRegister } from '@/lib/checks/fixes/nodes';
import { quoteBlock, quoteRange } from '@/lib/checks/quote';
import { podCidrBlocks } from '@/lib/topology/cni/pod-cidr';
import { blocksOutside } from '@/lib/topology/overlaps';
import { isPresent, unique } from '@/lib/util/collections';
import { agree, list, who } from '@/lib/util/words';
import { nodesWithoutBlock } from './capacity';

export const podCidrOutsideClusterCidr: Check = {
  id: 'pod-cidr-outside-cluster-cidr',
  family: 'addresses',
  title: 'Pod CIDR outside the cluster range',
  explanation:
    "A node keeps its podCIDR when the cluster's range is changed later. The controller manager refuses to start while any node holds a range outside its --cluster-cidr, and kube-proxy treats that node's pods as outsiders.",
  proof: "A node's spec.podCIDR lies outside --cluster-cidr.",
  quietOn: ['CNIs that give pods cloud addresses', 'A controller manager that assigns no ranges'],
  remedy: 'Register the node again, or put the old range back.',
  run(topology) {
    const { ranges, network } = topology;
    if (network.ipam === 'cloud' || ranges.allocates === false) return NOT_APPLICABLE;
    const inUse = network.ipam === 'podCIDR';
    // kubeadm's record shows intent only; it matters just where pods really use the podCIDR.
    const running = ranges.cluster.every(({ definedBy }) => !definedBy.startsWith('kubeadm-config'));
    if (ranges.cluster.length === 0 || (!running && !inUse)) return needs(GET.controlPlane);
    const outside = blocksOutside(ranges.cluster, podCidrBlocks(topology));
    const nodes = unique(outside.map(({ machine }) => machine).filter(isPresent));
    if (nodes.length === 0) return [];
    const expected = list(ranges.cluster.map(({ cidr }) => cidr));
    const crashedOn = ranges.controllerManagers.flatMap(({ ready, host }) =>
      ready === false ? { name: host ?? '' } : [],
    );
    const crashed = crashedOn.length > 0;
    const everyNode = nodes.length === topology.machines.nodes.length && nodes.length > 1;
    const { steps, ...fix } = reRegister(nodes, topology);
    return [
      {
        subject: 'cluster',
        severity: crashed || (inUse && (running || !everyNode)) ? 'error' : 'warning',
        nodes,
        affects: [...nodes, ...crashedOn, ...nodesWithoutBlock(topology)],
        title: `${who(nodes)} ${agree(nodes, 'has a pod CIDR', 'have pod CIDRs')} outside the cluster's range ${expected}`,
        effect: crashed
          ? 'The controller manager exits on it at every start, so no controller runs.'
          : `The controller manager will exit on it at its next start${inUse ? ", and kube-proxy treats those pods' traffic as external" : ''}.`,
        settle: running
          ? undefined
          : { text: "Read the controller manager's own --cluster-cidr.", command: GET.controlPlane },
        compared: [
          ...outside.map(({ holder, cidr }) => ({ label: holder, value: cidr, wrong: true })),
          { label: 'cluster range', value: expected },
        ],
        evidence: [...outside.map(quoteBlock), ...ranges.cluster.map(quoteRange)],
        fix: {
          ...fix,
          steps: everyNode
            ? [{ text: 'If the range was changed by mistake, put the old one back. Otherwise:' }, ...steps]
            : steps,
        },
      },
    ];
  },
};
