import { NOT_APPLICABLE, type Outcome, type Problem } from '@/lib/checks/check';
import { unlessUnseen } from '@/lib/checks/hosts';
import type { Flow } from '@/lib/evidence/facts';
import { cniProfile, cniTitle } from '@/lib/knowledge/cnis';
import type { FixStep } from '@/lib/knowledge/fix';
import type { Topology } from '@/lib/topology/topology';
import { isPresent, unique } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { describeBlocked, machinesOf } from './blocked';
import { blocksOf, sawFirewall, type Block, type Search } from '@/lib/topology/traffic/blocks';
import { lossesOf, wireCaptures, type Loss } from './losses';
import { isSingleNode, Peers } from '@/lib/topology/traffic/peers';
import { weighedByProbes } from './probed-blocks';
import { podsAnswer, podTrouble } from '@/lib/topology/traffic/symptoms';
import { fallbackOf, tunnelOf, tunnelsOnlyAcrossSubnets, type Tunnel } from '@/lib/topology/traffic/tunnel';

const carries = ({ protocol, port }: Tunnel, flow: Flow) => flow.protocol === protocol && flow.port === port;

/** tcpdump sees a packet before the host's firewall does, so an arrival clears only what lies between the hosts. */
function arrives(topology: Topology, tunnel: Tunnel): boolean {
  return wireCaptures(topology).some(({ flows }) => {
    const carried = flows.filter((flow) => carries(tunnel, flow));
    return carried.some((flow) => carried.some(({ from, to }) => from === flow.to && to === flow.from));
  });
}

/** With its routes given by a working BGP session, an IPIP packet that gets no answer has little else to fail on. */
function countsAsLost({ facts }: Topology, { how, flow }: Loss): boolean {
  const hasSession = facts
    .all('bgpPeer')
    .some(({ address, established }) => established && address === flow.to);
  return how !== 'unanswered' || (flow.protocol === 'ipip' && hasSession);
}

/** How many times firewalls are asked about single peers, past which a sample of them must do. */
const MOST_QUESTIONS = 20_000;

/** A sample of peers finds the hosts that block the tunnel. Those are then asked about every peer. */
function exactly(topology: Topology, search: Search): Block[] {
  const sampled = blocksOf(topology, search);
  const hosts = machinesOf(sampled);
  if (hosts.length === 0 || hosts.length * topology.machines.all.length > MOST_QUESTIONS) return sampled;
  const peers = new Peers(topology, tunnelsOnlyAcrossSubnets(topology), Infinity);
  return blocksOf(topology, { ...search, peers, hosts });
}

function tunnelBlocks(topology: Topology, tunnel: Tunnel, isSeenToFail: boolean): Block[] {
  const peers = new Peers(topology, tunnelsOnlyAcrossSubnets(topology));
  const works = podsAnswer(topology) || (arrives(topology, tunnel) && !isSeenToFail);
  const blocks = exactly(topology, { traffic: tunnel, peers, isSeenToFail })
    .map((block) => ({ ...block, isCertain: block.isCertain && !tunnel.assumed }))
    .filter(({ isCertain, drop }) => !works || (isCertain && (drop?.isAimed ?? true)));
  const fallback = fallbackOf(topology, tunnel);
  const cutOff =
    fallback &&
    new Set(exactly(topology, { traffic: fallback, peers, isSeenToFail }).map(({ machine }) => machine));
  return weighedByProbes(
    topology,
    blocks.filter(({ machine }) => cutOff?.has(machine) ?? true),
  );
}

export const withSteps = (problem: Problem, steps: FixStep[]): Problem => ({
  ...problem,
  fix: { ...problem.fix, steps: [...problem.fix.steps, ...steps] },
});

/** A firewall that lacks the tunnel's port is likely to lack these too. */
const allowVitalPorts = (cni: string): FixStep[] =>
  (cniProfile(cni).ports ?? []).flatMap(({ port, purpose, vital }) =>
    vital ? { text: `Allow ${port} between all nodes too, for ${purpose}.` } : [],
  );

/** The finding for a tunnel of one protocol that a firewall stops. */
export function blockedTunnel(topology: Topology, protocol: Tunnel['protocol']): Outcome {
  const tunnel = tunnelOf(topology);
  if (tunnel === undefined) return unlessUnseen([], false);
  if (tunnel?.protocol !== protocol || isSingleNode(topology)) return NOT_APPLICABLE;
  const seen = lossesOf(topology, (flow) => carries(tunnel, flow));
  const blocks = tunnelBlocks(topology, tunnel, seen.length > 0);
  const losses = seen.filter((loss) => blocks.length > 0 || countsAsLost(topology, loss));
  if (blocks.length + losses.length === 0) return unlessUnseen([], sawFirewall(topology));
  const unreached = unique(losses.map(({ receiver }) => receiver).filter(isPresent));
  const { cni } = topology.network;
  const filter = tunnel.port ? ['udp', 'port', String(tunnel.port)] : ['ip', 'proto', '4'];
  return [
    describeBlocked(topology, {
      traffic: tunnel,
      purpose: cni === 'unknown' ? "the pods' tunnel" : `${cniTitle(cni)}'s tunnel`,
      blocks,
      unreached,
      symptoms: [...podTrouble(topology).slice(0, 1), ...(losses[0]?.quotes ?? [])],
      isProved: losses.some(({ how }) => how !== 'unanswered'),
      effect:
        'Pods cannot reach pods across those nodes, so DNS and Services fail whenever the backend is elsewhere. The nodes stay Ready, and may still ping each other.',
      confirm: {
        text: 'Packets go both ways while you ping a pod here from another node.',
        on: (machinesOf(blocks)[0] ?? unreached[0])?.name,
        command: sh`sudo tcpdump -ni any -c 10 ${filter}`,
      },
      breaksLinks: true,
    }),
  ].map((problem) => withSteps(problem, allowVitalPorts(cni)));
}
