import { needs, NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { cniFixes, siteOf } from '@/lib/fixes/cni';
import { GET } from '@/lib/fixes/commands';
import { restartAllAgents } from '@/lib/fixes/services';
import { cniProfile } from '@/lib/knowledge/cnis';
import type { FixStep } from '@/lib/knowledge/fix';
import { refusedNextHops, splitByAddress, type Split } from '@/lib/topology/links/subnet-split';
import { quoteEvent, quoteValue } from '@/lib/topology/quote';
import type { Topology } from '@/lib/topology/topology';
import { namesOf, unique } from '@/lib/util/collections';
import { who } from '@/lib/util/words';
import { PING_A_POD } from '@/lib/fixes/links';
import { podsAnswer, podTrouble } from '@/lib/topology/traffic/symptoms';

function switchToOverlay(topology: Topology): FixStep[] {
  const { network, install } = topology;
  const byInstaller = cniProfile(network.cni).annotatesNodes && install.fixes.cni?.flannelVxlan;
  const own = cniFixes(topology).tunnelAcrossSubnets?.(siteOf(topology));
  const step = byInstaller
    ? { text: byInstaller }
    : (own ?? { text: "Turn on the CNI's tunnel between subnets." });
  return cniFixes(topology).appliesAtOnce ? [step] : [step, restartAllAgents(topology)];
}

const BROKEN = { state: 'broken', reason: 'next hop is not on the link' } as const;

type Proof = Pick<Problem, 'nodes' | 'compared' | 'evidence' | 'links' | 'settle'>;

/** Without a mask, the two sides may be one link. With BGP, the routers between them may know the pods' routes. */
function doubtOf({ apart, subnet }: Split, topology: Topology): FixStep | undefined {
  if (podTrouble(topology).length > 0 && subnet) return undefined;
  if (!subnet) return { text: 'See how wide its own subnet is.', on: apart[0].name, command: 'ip -br addr' };
  return cniProfile(topology.network.cni).bgp && PING_A_POD;
}

function byAddress({ apart, main, subnet }: Split, settle: FixStep | undefined): Proof {
  return {
    nodes: apart,
    settle,
    compared: [
      ...apart.map(({ name, ip, own }) => ({ label: name, value: ip, note: own, wrong: true })),
      { label: who(main), value: subnet ?? main[0].ip },
    ],
    evidence: [...apart, main[0]].map(({ origin, name, ip }) =>
      quoteValue(origin, name, 'next hop for its pods', ip),
    ),
    links: [{ nodes: namesOf(apart), peers: namesOf(main), ...BROKEN }],
  };
}

function proofOf(topology: Topology, needsOneLink: boolean | undefined): Proof | undefined {
  const refused = refusedNextHops(topology);
  const logged = refused.map(({ event }) => quoteEvent(event));
  const split = (needsOneLink || refused.length > 0) && splitByAddress(topology);
  if (split) {
    const settle = refused.length > 0 ? undefined : doubtOf(split, topology);
    if (settle === PING_A_POD && podsAnswer(topology)) return undefined;
    const proof = byAddress(split, settle);
    return { ...proof, evidence: [...logged, ...proof.evidence] };
  }
  if (refused.length === 0) return undefined;
  return {
    nodes: unique(namesOf(refused)).map((name) => ({ name })),
    evidence: logged,
    links: refused.flatMap(({ name, peer }) =>
      peer ? { nodes: [name], peers: [peer.name], ...BROKEN } : [],
    ),
  };
}

function describe(proof: Proof, topology: Topology): Problem {
  return {
    ...proof,
    subject: 'cluster',
    severity: 'error',
    affects: 'all',
    title: `Pod traffic is routed without a tunnel, but a router lies between ${who(proof.nodes)} and other nodes`,
    effect:
      'A direct route needs its next hop on the same link, so pods in one subnet cannot reach pods in another.',
    fix: {
      steps: switchToOverlay(topology),
      warning:
        'Pod traffic between nodes is interrupted while they change over, and pods need recreating to get the smaller MTU.',
      confirm: {
        text: "Every other node's pod range has a route.",
        on: proof.nodes[0]?.name,
        command: 'ip route',
      },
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
    const proof = proofOf(topology, needsOneLink);
    if (proof) return [describe(proof, topology)];
    if (meshOnly === undefined) return needs('sudo calicoctl node status');
    if (!needsOneLink) return NOT_APPLICABLE;
    return attachments.size > 0 ? [] : needs(GET.nodes);
  },
};
