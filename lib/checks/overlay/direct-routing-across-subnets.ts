import { needs, NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { GET } from '@/lib/fixes/commands';
import { cniFixes, siteOf } from '@/lib/fixes/cni';
import { restartAllAgents } from '@/lib/fixes/services';
import { cniProfile } from '@/lib/knowledge/cnis';
import type { FixStep } from '@/lib/knowledge/fix';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';
import { who } from '@/lib/util/words';
import { splitByAddress, splitByLog, type Split } from './subnet-split';

function switchToOverlay(topology: Topology): FixStep[] {
  const { network, install } = topology;
  const byInstaller = cniProfile(network.cni).annotatesNodes && install.fixes.cni?.flannelVxlan;
  const own = cniFixes(topology).tunnelAcrossSubnets?.(siteOf(topology));
  const step = byInstaller
    ? { text: byInstaller }
    : (own ?? { text: "Turn on the CNI's tunnel between subnets." });
  return cniFixes(topology).appliesAtOnce ? [step] : [step, restartAllAgents(topology)];
}

function describe({ nodes, certain, example, ...proof }: Split, topology: Topology): Problem {
  const route = { on: example.from, command: sh`ip route get ${example.to}` };
  return {
    ...proof,
    subject: 'cluster',
    severity: 'error',
    nodes,
    affects: 'all',
    title: `Pod traffic is routed without a tunnel, but a router lies between ${who(nodes)} and other nodes`,
    effect:
      'A direct route needs its next hop on the same link, so pods in one subnet cannot reach pods in another.',
    settle: certain
      ? undefined
      : {
          ...route,
          text: 'A "via" here means that a router lies between. That works only if the router has routes to the pods.',
        },
    fix: {
      steps: switchToOverlay(topology),
      warning:
        'Pod traffic between nodes is interrupted while they change over, and pods need recreating to get the smaller MTU.',
      confirm: { text: "Every other node's pod range has a route.", on: example.from, command: 'ip route' },
    },
  };
}

/** Whether Calico's routes stay among the nodes. Undefined when the evidence would not show other peers. */
function hasMeshOnly({ facts, machines }: Topology): boolean | undefined {
  const peers = facts.all('bgpPeer');
  const isRouter = ({ mesh, address }: (typeof peers)[number]) => !(mesh ?? machines.knows(address));
  if (facts.one('calicoSettings')?.peersWithFabric || peers.some(isRouter)) return false;
  // A live read leaves BGP's settings out; someone who pastes a pool and has such peers shows them too.
  return peers.length > 0 || facts.one('calicoPool')?.origin.time === null || undefined;
}

export const directRoutingAcrossSubnets: Check = {
  id: 'direct-routing-across-subnets',
  family: 'overlay',
  title: 'Direct routes between different subnets',
  explanation:
    "flannel's host-gw, Calico without encapsulation and Cilium's direct node routes send pod packets as they are, with the other node as the next hop. That works only on one link: a router in between does not know the pod ranges.",
  proof:
    'Pod traffic is not tunnelled and the nodes are in different subnets, or the CNI cannot add a route through a peer.',
  quietOn: ['Tunnelled peers, DirectRouting and CrossSubnet', 'BGP to the fabric', 'One wide subnet'],
  remedy: 'Use an overlay between the subnets.',
  breaks: ['route'],
  explainedBy: ['flannel-wrong-interface', 'calico-wrong-autodetected-ip'],
  run(topology) {
    const { cni, dataPath, attachments } = topology.network;
    if (dataPath && !['host-gw', 'direct'].includes(dataPath.backend)) return NOT_APPLICABLE;
    const meshOnly = !!cniProfile(cni).bgp?.listsPeers && dataPath !== null && hasMeshOnly(topology);
    const needsOneLink = dataPath?.backend === 'host-gw' || meshOnly;
    const logged = splitByLog(topology);
    const placed = needsOneLink || logged ? splitByAddress(topology) : undefined;
    const split =
      placed && logged
        ? { ...placed, certain: true, evidence: [...logged.evidence, ...placed.evidence] }
        : (placed ?? logged);
    if (split) return [describe(split, topology)];
    if (meshOnly === undefined) return needs('sudo calicoctl node status');
    if (!needsOneLink) return NOT_APPLICABLE;
    return attachments.size > 0 ? [] : needs(GET.nodes);
  },
};
