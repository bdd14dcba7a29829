/** How to let traffic through each kind of firewall. */
import type { FixStep } from '@/lib/knowledge/fix';
import { canonicalIp, likelySubnet } from '@/lib/net/range';
import { isPrivate } from '@/lib/net/scope';
import type { Traffic } from '@/lib/topology/firewall/firewall';
import type { Drop } from '@/lib/topology/firewall/walk';
import { NAT_ADDRESS } from '@/lib/topology/host';
import type { Topology } from '@/lib/topology/topology';
import type { Block } from '@/lib/topology/traffic/blocks';
import { trafficName } from '@/lib/topology/traffic/tunnel';
import { groupBy, unique } from '@/lib/util/collections';
import { memoise } from '@/lib/util/memoise';
import { sh } from '@/lib/util/shell';
import { list } from '@/lib/util/words';
import { chain } from './commands';

const MOST_SOURCES = 6;

/** A tunnel takes packets from anyone, so it is opened to the nodes' private subnets or public addresses only. */
const nodeSources = memoise(({ machines, facts }: Topology): string[] => {
  const known = machines.all.flatMap(({ end, addresses }) => end?.endpoint ?? addresses.slice(0, 1));
  const tunnelled = facts
    .all('capture')
    .flatMap(({ flows }) => flows.filter(({ tunnel, protocol }) => tunnel ?? protocol === 'ipip'));
  const addresses = [...known, ...tunnelled.flatMap(({ from, to }) => [from, to]).filter(canonicalIp)];
  const sources = unique(
    addresses.filter((ip) => ip !== NAT_ADDRESS).map((ip) => (isPrivate(ip) ? likelySubnet(ip) : ip)),
  );
  return sources.length > 0 && sources.length <= MOST_SOURCES ? sources : ['NODE_SUBNET'];
});

const iptablesOf = (drop: Drop | undefined): string =>
  /^(?:nft|legacy)$/.test(drop?.ruleset.place ?? '') ? `iptables-${drop?.ruleset.place}` : 'iptables';

/** The table and chain, as nft's commands name them. */
const nftPlaceOf = ({ ruleset }: Drop): string[] => [...(ruleset.place ?? '').split(' '), ruleset.base.name];

const KEEP_IT: Partial<Record<Block['tool'], string>> = {
  iptables: ' Save it with the rules that are loaded at boot.',
  nft: ' Add it to the file that is loaded at boot too, usually /etc/nftables.conf.',
};

function zoneOption(drop: Drop | undefined): string[] {
  return drop?.ruleset.base.name === 'zones' ? [`--zone=${drop.chain.name}`] : [];
}

/** Now and for good. A reload would drop every rule that was never made permanent. */
const firewallCmd = (options: string[]): string[] => [
  sh`sudo firewall-cmd ${options}`,
  sh`sudo firewall-cmd --permanent ${options}`,
];

function hostCommands(
  { tool, drop, isOutgoing }: Block,
  { protocol, port }: Traffic,
  sources: string[],
): string[] {
  if (tool === 'firewalld') {
    const opening = port ? `--add-port=${port}/${protocol}` : '--add-protocol=4';
    return firewallCmd([...zoneOption(drop), opening]);
  }
  return sources.map((source) => {
    if (tool === 'ufw') {
      // ufw has no name for protocol 4, so it trusts the nodes for everything.
      const what = port ? ['to', 'any', 'port', String(port), 'proto', protocol] : [];
      const who = isOutgoing ? ['out', ...what] : ['from', source, ...what];
      return sh`sudo ufw ${drop?.isAimed ? ['prepend', 'allow'] : 'allow'} ${who}`;
    }
    if (tool === 'nft' && drop) {
      const what = port ? [protocol, 'dport', String(port)] : ['meta', 'l4proto', '4'];
      const who = [source.includes(':') ? 'ip6' : 'ip', isOutgoing ? 'daddr' : 'saddr', source];
      return sh`sudo nft insert rule ${nftPlaceOf(drop)} ${who} ${what} accept`;
    }
    const what = port ? [protocol, '--dport', String(port)] : '4';
    const program = source.includes(':') ? 'ip6tables' : iptablesOf(drop);
    return sh`sudo ${program} -I ${isOutgoing ? ['OUTPUT', '-d'] : ['INPUT', '-s']} ${source} -p ${what} -j ACCEPT`;
  });
}

function cloudCommand({ drop }: Block, { protocol, port }: Traffic, source: string): string | undefined {
  const group = drop?.chain.name.startsWith('sg-') ? drop.chain.name : 'GROUP';
  const number = port ? protocol : '4';
  const portAs = (option: string) => (port ? [option, String(port)] : []);
  const commands: Record<string, string> = {
    aws: sh`aws ec2 authorize-security-group-ingress --group-id ${group} --protocol ${[number, ...portAs('--port')]} --cidr ${source}`,
    openstack: sh`openstack security group rule create --ingress --protocol ${[number, ...portAs('--dst-port')]} --remote-ip ${source} ${group}`,
    gcloud: sh`gcloud compute firewall-rules create ${`allow-${protocol}${port ?? ''}`} --network NETWORK --allow ${port ? `${protocol}:${port}` : 'ipip'} --source-ranges ${source}`,
  };
  return commands[drop?.ruleset.place ?? ''];
}

export function openingStep(topology: Topology, block: Block, traffic: Traffic): FixStep {
  const sources = nodeSources(topology);
  const what = trafficName(traffic);
  if (!block.machine) {
    const commands = sources.flatMap((source) => cloudCommand(block, traffic, source) ?? []);
    return {
      text: `Allow ${what} between the nodes in their security group.`,
      command: chain(...commands) || undefined,
    };
  }
  const removal =
    block.drop?.isAimed && block.tool === 'firewalld'
      ? 'Remove the rule that is quoted above, and allow'
      : 'Allow';
  return {
    text: `${removal} ${what} ${block.isOutgoing ? 'to' : 'from'} the other nodes.${KEEP_IT[block.tool] ?? ''}`,
    on: block.machine.name,
    command: chain(...unique(hostCommands(block, traffic, sources))),
  };
}

export const LIST_RULES = 'sudo iptables-save -c; sudo nft list ruleset';

export const IN_ANY_FILTER =
  "in whatever filters there: a security group, a network ACL, a hypervisor's or a router's firewall";

/** tcpdump's words for a tunnel's packets. */
export const captureFilter = ({ port }: Traffic): string[] =>
  port ? ['udp', 'port', String(port)] : ['ip', 'proto', '4'];

export function acceptingStep({ tool, drop, machine }: Block, range: string): FixStep {
  const commands: Partial<Record<Block['tool'], string[]>> = {
    ufw: [sh`sudo ufw route allow from ${range}`, sh`sudo ufw route allow to ${range}`],
    firewalld: firewallCmd(['--zone=trusted', `--add-source=${range}`]),
    nft:
      drop &&
      ['saddr', 'daddr'].map((end) => sh`sudo nft insert rule ${nftPlaceOf(drop)} ip ${end} ${range} accept`),
  };
  // Rules at the end leave NetworkPolicy's own to come first, but only a policy lets packets get that far.
  const where = drop && drop.rule === drop.chain.policy ? '-A' : '-I';
  const plain = ['-s', '-d'].map(
    (end) => sh`sudo ${iptablesOf(drop)} ${where} FORWARD ${end} ${range} -j ACCEPT`,
  );
  return {
    text: `Accept what is forwarded from and to the pods.${KEEP_IT[tool] ?? ''}`,
    on: machine?.name,
    command: chain(...(commands[tool] ?? plain)),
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
