import type { Problem } from '@/lib/checks/check';
import type { Compared, LinkEffect } from '@/lib/checks/finding';
import type { Quote } from '@/lib/topology/quote';
import type { FixStep } from '@/lib/knowledge/fix';
import { letsOut, type Traffic } from '@/lib/topology/firewall/firewall';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, isPresent, unique, namesOf } from '@/lib/util/collections';
import { list, who } from '@/lib/util/words';
import type { Block } from '@/lib/topology/traffic/blocks';
import { LIST_RULES, openingStep } from '@/lib/fixes/firewall';
import { trafficName } from '@/lib/topology/traffic/tunnel';

/** Traffic that is stopped, by firewalls that were shown or by one that was not. */
export interface Blocked {
  traffic: Traffic;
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
}

export const machinesOf = (blocks: Block[]): Machine[] =>
  unique(blocks.map(({ machine }) => machine).filter(isPresent));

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

/** The steps of each host. Those that need the very same are only named. */
export function stepsByHost(blocks: Block[], stepFor: (block: Block) => FixStep): FixStep[] {
  const wordsOf = ({ text, command }: FixStep) => `${text}\n${command}`;
  const hosts = [...groupBy(blocks, ({ machine }) => machine)].map(([machine, own]) => ({
    machine,
    steps: [...groupBy(own.map(stepFor), wordsOf).values()].map(([step]) => step),
  }));
  return [...groupBy(hosts, ({ steps }) => steps.map(wordsOf).join()).values()].flatMap(
    ([first, ...others]) => {
      const rest = others.flatMap(({ machine }) => machine?.name ?? []);
      return [...first.steps, ...(rest.length > 0 ? [{ text: `Do the same on ${list(rest, 8)}.` }] : [])];
    },
  );
}

function stepsOf(topology: Topology, { blocks, traffic, unreached, breaksLinks }: Blocked): FixStep[] {
  if (blocks.length === 0)
    return [
      {
        text: `Allow ${trafficName(traffic)} between the nodes in whatever filters there: a security group, a network ACL, a hypervisor's or a router's firewall.`,
      },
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
          command: LIST_RULES,
        },
    compared: first && [
      ...blocks.map((block) => comparedOf(block, what)),
      { label: 'expected', value: `${what} allowed from every node` },
    ],
    evidence: [...blocks.flatMap(({ quotes }) => quotes), ...symptoms],
    fix: {
      steps: stepsOf(topology, blocked),
      warning: blocks.some(({ tool }) => tool === 'firewalld')
        ? 'A reload discards the rules that were added without --permanent.'
        : undefined,
      confirm,
    },
    links: blocked.breaksLinks ? linksOf(blocked) : undefined,
  };
}
