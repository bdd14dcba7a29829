import { needs, NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { GET, rangesCommand } from '@/lib/fixes/commands';
import { drain, recreatePods, reRegister, showPods } from '@/lib/fixes/nodes';
import { uncordon } from '@/lib/fixes/pods';
import { onEach, restartAgent } from '@/lib/fixes/services';
import { quoteBlock } from '@/lib/topology/quote';
import type { Fix } from '@/lib/knowledge/fix';
import { MANIFESTS } from '@/lib/knowledge/installers/static-pods';
import { contains, toRange } from '@/lib/net/range';
import { holdersOf, type Block } from '@/lib/topology/cni/pod-network';
import { isMaster, type Machine } from '@/lib/topology/machines';
import { overlappingBlocks } from '@/lib/topology/overlaps';
import { cidrsOf } from '@/lib/topology/range-settings';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, namesOf, unique, type NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { list, who } from '@/lib/util/words';

const USUAL_CLUSTER_BITS = 16;

const RESTART_ALLOCATOR = {
  text: 'Restart the controller manager on every master. Until then it takes the range for free, and could hand it out again.',
  command:
    'cd /etc/kubernetes && sudo mv manifests/kube-controller-manager.yaml . && sleep 20 && sudo mv kube-controller-manager.yaml manifests/',
};

const NO_ALLOCATOR = {
  text: 'Nothing assigns podCIDRs here. Turn on --allocate-node-cidrs, or patch a free range into the Node once it is back.',
};

/** The holders that should give way: all but a master or, among equals, the oldest. */
function latecomers(blocks: NonEmpty<Block>, { ranges }: Topology): Machine[] {
  const [outer, inner] = blocks;
  // A block that swallows others is the wrong one.
  if (outer.machine && inner && outer.cidr !== inner.cidr) return [outer.machine];
  // A node that kept the whole of the cluster's range would leave nothing for the others.
  const isWholeRange =
    ranges.cluster.length > 0
      ? ranges.cluster.some(({ cidr }) => contains(outer.cidr, cidr))
      : toRange(outer.cidr).bits <= USUAL_CLUSTER_BITS;
  const joined = ({ node }: Machine) => node?.createdAt ?? '';
  return holdersOf(blocks)
    .sort((a, b) => Number(isMaster(b)) - Number(isMaster(a)) || joined(a).localeCompare(joined(b)))
    .slice(isWholeRange ? 0 : 1);
}

function giveWay(machines: Machine[], topology: Topology): Fix {
  const { network, ranges, install } = topology;
  const warning = 'The pods there are evicted.';
  switch (network.ipam) {
    case 'cilium': {
      const forget = ({ name }: Machine) => ({
        text: 'Delete its CiliumNode.',
        command: sh`kubectl delete ciliumnode ${name}`,
      });
      const restartOperator = {
        text: 'Restart the operator, so that it counts the blocks again.',
        command: sh`kubectl -n ${network.agents[0]?.namespace ?? 'kube-system'} rollout restart deployment/cilium-operator`,
      };
      return {
        warning,
        steps: onEach(machines, (m) => [drain(m), forget(m), restartOperator, recreatePods(m), uncordon(m)]),
      };
    }
    case 'calico':
      return {
        warning:
          'Releasing an address that is in use breaks that pod. Release only what the report calls leaked.',
        steps: [
          { text: 'Have Calico list what is inconsistent.', command: 'calicoctl ipam check -o report.json' },
          {
            text: 'Drain the node that should not hold the block, and delete its BlockAffinity.',
            command: 'kubectl get blockaffinities.crd.projectcalico.org',
          },
        ],
      };
    case 'flannel-etcd': {
      const forget = ({ name }: Machine) => ({
        text: 'Delete its lease from etcd, and the file that makes flanneld ask for the same subnet again.',
        on: name,
        command: 'sudo rm /run/flannel/subnet.env',
      });
      return {
        warning,
        steps: onEach(machines, (m) => [
          drain(m),
          forget(m),
          restartAgent(m, topology),
          recreatePods(m),
          uncordon(m),
        ]),
      };
    }
    default: {
      const isStaticPod = install.profile.paths.manifests === MANIFESTS;
      const restart = isStaticPod ? RESTART_ALLOCATOR : { text: RESTART_ALLOCATOR.text };
      return reRegister(machines, topology, [ranges.allocates === false ? NO_ALLOCATOR : restart]);
    }
  }
}

function describe(blocks: NonEmpty<Block>, topology: Topology): Problem {
  const nodes = holdersOf(blocks);
  const holders = unique(blocks.map(({ holder }) => holder)).map((name) => ({ name }));
  const names = namesOf(nodes);
  const cidrs = unique(cidrsOf(blocks));
  const identical = blocks.length === cidrs.length * holders.length;
  const guessed = topology.network.ipam === 'unknown';
  const [first] = nodes;
  const reason = `${blocks[0].cidr} is claimed twice`;
  return {
    subject: blocks[0].cidr,
    severity: guessed ? 'warning' : 'error',
    nodes,
    title: `${who(holders)} ${identical ? `share the pod range ${list(cidrs)}` : 'have overlapping pod ranges'}`,
    effect: 'Their pods get the same addresses, and other nodes can route that range to only one of them.',
    settle:
      guessed && first
        ? showPods(first, 'See whether this CNI takes pod addresses from the podCIDR.')
        : undefined,
    compared: [
      ...blocks.map(({ holder, cidr }) => ({ label: holder, value: cidr, wrong: true })),
      { label: 'expected', value: 'a range of its own for each' },
    ],
    evidence: blocks.map(quoteBlock),
    fix: giveWay(latecomers(blocks, topology), topology),
    links: guessed
      ? []
      : [
          { nodes: names, peers: names, state: 'broken', reason },
          { nodes: names, peers: 'all', state: 'unknown', reason: `${reason}; only one holder is reachable` },
        ],
  };
}

export const duplicateNodePodCidr: Check = {
  id: 'duplicate-node-pod-cidr',
  family: 'addresses',
  title: 'Two nodes with one pod range',
  explanation:
    'Each node hands out addresses from its own range without asking the others. When two ranges overlap, pods on both nodes get the same addresses, and every other node sends their traffic to just one of the two. It comes from podCIDRs patched in by hand, a restored etcd backup, or a copied subnet file.',
  proof:
    "The ranges that the CNI gave two nodes overlap: podCIDRs, flannel leases, Calico blocks or CiliumNodes' ranges.",
  quietOn: ['podCIDRs that the CNI ignores', 'hostNetwork or finished pods that share an address'],
  remedy: 'Register all but one of the nodes again, so that each gets a range of its own.',
  breaks: ['route'],
  explainedBy: ['flannel-subnet-env-copied'],
  run(topology) {
    const { ipam, blocks } = topology.network;
    if (ipam === 'cloud' || ipam === 'own') return NOT_APPLICABLE;
    if (blocks.length === 0 && ipam !== 'podCIDR' && ipam !== 'unknown') return needs(rangesCommand(ipam));
    if (blocks.length === 0 && !topology.machines.nodes.some(({ node }) => node.podCidrs))
      return needs(GET.nodes);
    // In a dual-stack cluster the same nodes clash in both families, for one reason.
    const byHolders = groupBy(overlappingBlocks(blocks), (run) =>
      unique(run.map(({ holder }) => holder))
        .sort()
        .join(),
    );
    return [...byHolders.values()].map(([first, ...rest]) => describe([...first, ...rest.flat()], topology));
  },
};
