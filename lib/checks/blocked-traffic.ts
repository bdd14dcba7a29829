/** The finding that the checks of closed ports share. */
import { GET } from '@/lib/fixes/commands';
import { captureFilter, IN_ANY_FILTER, LIST_RULES, openingStep, stepsByHost } from '@/lib/fixes/firewall';
import { cniProfile, cniTitle } from '@/lib/knowledge/cnis';
import type { FixStep } from '@/lib/knowledge/fix';
import { letsOut, type Traffic } from '@/lib/topology/firewall/firewall';
import type { Machine } from '@/lib/topology/machines';
import type { Quote } from '@/lib/topology/quote';
import type { Topology } from '@/lib/topology/topology';
import { machinesOf, sawFirewall, type Block } from '@/lib/topology/traffic/blocks';
import { isSingleNode } from '@/lib/topology/traffic/peers';
import { podTrouble } from '@/lib/topology/traffic/symptoms';
import { trafficName, tunnelOf, type Tunnel } from '@/lib/topology/traffic/tunnel';
import { stopsOf } from '@/lib/topology/traffic/tunnel-blocks';
import { groupBy, isPresent, namesOf, unique } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { list, who } from '@/lib/util/words';
import { needs, NOT_APPLICABLE, type Outcome, type Problem } from './check';
import type { Compared, LinkEffect } from './finding';

/** Traffic that is stopped, by firewalls that were shown or by one that was not. */
export interface Blocked {
  traffic: Traffic & Partial<Pick<Tunnel, 'assumed'>>;
  /** What the traffic is: "flannel's tunnel". */
  purpose: string;
  blocks: Block[];
  /** The machines that it was seen not to reach. */
  unreached: Machine[];
  /** That it fails, as opposed to why. */
  symptoms: Quote[];
  /** The symptoms alone show that it is dropped. */
  isProved: boolean;
  effect: string;
  confirm: FixStep;
  breaksLinks: boolean;
  furtherSteps?: FixStep[];
}

export function firewallName(blocks: Block[]): string {
  const hosts = machinesOf(blocks);
  const [tool, another] = unique(blocks.flatMap(({ machine, tool }) => (machine ? tool : [])));
  if (!tool) return "The cloud's security group";
  return `${another || /^(?:iptables|nft)$/.test(tool) ? 'The firewall' : tool} on ${who(hosts)}`;
}

const wayOf = ({ isOutgoing }: Block) => (isOutgoing ? 'to' : 'from');

function comparedOf(block: Block, what: string): Compared {
  const { machine, tool, drop, only, isOutgoing } = block;
  const reason = drop?.isAimed ? `a rule drops ${what}` : `no rule allows ${what}`;
  const whole = isOutgoing ? ' on its way out' : '';
  const from = only ? ` ${wayOf(block)} ${list(only.map(({ name }) => name))}` : whole;
  return {
    label: machine?.name ?? 'Security group',
    value: reason + from,
    note: machine && tool,
    wrong: true,
  };
}

function stepsOf(topology: Topology, { blocks, traffic, unreached, breaksLinks }: Blocked): FixStep[] {
  if (blocks.length === 0)
    return [
      { text: `Allow ${trafficName(traffic)} between the nodes ${IN_ANY_FILTER}.` },
      { text: "If none does, look at the host's own rules.", on: unreached[0]?.name, command: LIST_RULES },
    ];
  const seen = new Set(machinesOf(blocks));
  const hasOthers = breaksLinks && seen.size > 0 && topology.machines.all.some((one) => !one.host);
  return [
    ...stepsByHost(blocks, (block) => openingStep(topology, block, traffic)),
    ...(hasOthers ? [{ text: 'Do the same on any node whose firewall was not shown.' }] : []),
  ];
}

/** A host that drops what comes in may drop what goes out as well. */
function directionOf(block: Block, traffic: Traffic): LinkEffect['direction'] {
  const { machine, only, isOutgoing } = block;
  if (isOutgoing) return 'outbound';
  const out = machine && letsOut(machine.facts, traffic, only?.[0]?.addresses[0]);
  return out?.result === 'drop' ? undefined : 'inbound';
}

function linksOf({ blocks, traffic, unreached }: Blocked): LinkEffect[] {
  const broken = { state: 'broken' as const, reason: `${trafficName(traffic)} dropped` };
  if (blocks.length === 0)
    return unreached.length > 0
      ? [{ ...broken, nodes: namesOf(unreached), peers: 'all', direction: 'inbound' }]
      : [];
  const alike = groupBy(
    blocks,
    (block) => block.machine && (block.only ? block : (directionOf(block, traffic) ?? 'both')),
  );
  return [...alike.values()].map((group) => ({
    ...broken,
    nodes: namesOf(machinesOf(group)),
    peers: group[0].only ? namesOf(group[0].only) : 'all',
    direction: directionOf(group[0], traffic),
  }));
}

export function describeBlocked(topology: Topology, blocked: Blocked): Problem {
  const { traffic, purpose, blocks, unreached, symptoms, isProved, effect, confirm } = blocked;
  const what = trafficName(traffic);
  const hosts = machinesOf(blocks);
  const [first] = blocks;
  const from = first?.only && blocks.length === 1 ? `, ${wayOf(first)} ${who(first.only)}` : '';
  const isCertain = isProved || blocks.some((block) => block.isCertain || symptoms.length > 0);
  return {
    subject: what.toLowerCase().replaceAll(' ', '-'),
    severity: 'error',
    nodes: hosts.length > 0 ? hosts : unreached,
    affects: 'all',
    title: first
      ? `${firewallName(blocks)} drops ${what}, ${purpose}${from}`
      : `${what}, ${purpose}, is dropped on its way to ${unreached.length > 0 ? who(unreached) : 'other nodes'}`,
    effect,
    settle: isCertain
      ? undefined
      : {
          text: 'See whether a rule that was not shown lets it through.',
          on: (hosts[0] ?? unreached[0])?.name,
          command: traffic.assumed && traffic.port ? `ip -d link show type vxlan; ${LIST_RULES}` : LIST_RULES,
        },
    compared: first && [
      ...blocks.map((block) => comparedOf(block, what)),
      { label: 'expected', value: `${what} allowed from every node` },
    ],
    evidence: [...blocks.flatMap(({ quotes }) => quotes), ...symptoms],
    fix: {
      steps: [...stepsOf(topology, blocked), ...(blocked.furtherSteps ?? [])],
      warning: blocks.some(({ tool }) => tool === 'firewalld')
        ? 'A reload discards the rules that were added without --permanent.'
        : undefined,
      confirm,
    },
    links: blocked.breaksLinks ? linksOf(blocked) : undefined,
  };
}

export const passIfFirewallSeen = (topology: Topology): Outcome =>
  sawFirewall(topology) ? [] : needs(GET.hostReports);

/** A firewall that lacks the tunnel's port is likely to lack these too. */
const allowVitalPorts = (cni: string): FixStep[] =>
  (cniProfile(cni).ports ?? []).flatMap(({ port, purpose, vital }) =>
    vital ? { text: `Allow ${port} between all nodes too, for ${purpose}.` } : [],
  );

/** The finding for a tunnel of one protocol that a firewall stops. */
export function blockedTunnel(
  topology: Topology,
  protocol: Tunnel['protocol'],
  alternative?: FixStep,
): Outcome {
  const tunnel = tunnelOf(topology);
  if (tunnel === undefined) return needs(GET.hostReports);
  if (tunnel?.protocol !== protocol || isSingleNode(topology)) return NOT_APPLICABLE;
  const { blocks, losses } = stopsOf(topology, tunnel);
  if (blocks.length + losses.length === 0) return passIfFirewallSeen(topology);
  const unreached = unique(losses.map(({ receiver }) => receiver).filter(isPresent));
  const { cni } = topology.network;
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
        command: sh`sudo tcpdump -ni any -c 10 ${captureFilter(tunnel)}`,
      },
      breaksLinks: true,
      furtherSteps: [...allowVitalPorts(cni), ...(alternative ? [alternative] : [])],
    }),
  ];
}
