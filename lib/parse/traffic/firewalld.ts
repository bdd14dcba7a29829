import type { FirewalldZoneFact, FirewallRule, PacketTest } from '@/lib/evidence/facts';
import type { Format, Found } from '@/lib/parse/format';
import { matching, nonEmpty, wordAfter, wordsOf } from '@/lib/parse/host/lines';
import type { Line, Section } from '@/lib/parse/transcript/section';
import { OPAQUE, portTests, ruleAt, testOf } from './rules';

type Zone = Partial<FirewalldZoneFact>;

const HEADING = /^(?<name>[A-Za-z][\w-]{0,40})(?: \([a-z, ]+\))?$/;
const FIELD =
  /^(?<key>target|icmp-block-inversion|(?:in|e)gress-priority|interfaces|sources|services|(?:forward-|source-)?ports|protocols|forward|masquerade|icmp-blocks|rich rules):(?<value>.*)/;
const SERVICES: [RegExp, string][] = [
  [/^bgp$/, '179/tcp'],
  // Despite its name, kube-api opens the kubelet's port.
  [/^kube-api$/, '10250/tcp'],
  [/^kube-(?:apiserver|control-plane(?:-secure)?)$/, '6443/tcp'],
  [/^https$/, '443/tcp'],
  [/^wireguard$/, '51820/udp'],
  // Stock services that open none of the ports that are asked about.
  [
    /^(?:ssh|cockpit|dhcp(?:v6)?(?:-client)?|mdns|dns|ntp|http|samba.*|nfs3?|mountd|rpc-bind|etcd-\w+|kube.*|zabbix-\w+|snmp)$/,
    '0/tcp',
  ],
];

function serviceTests(name: string): PacketTest[] {
  const ports = SERVICES.find(([pattern]) => pattern.test(name))?.[1];
  return ports ? portTests(ports) : [OPAQUE];
}

function richRule(line: Line): FirewallRule[] {
  const text = line.text.replaceAll('"', '');
  const value = (pattern: RegExp) => pattern.exec(text)?.[1];
  const verdict = value(/ (accept|drop|reject)\b/);
  const service = value(/ service name=(\S+)/);
  const tests = [
    ...testOf('source', value(/ source (?:NOT )?address=(\S+)/i), / source NOT /i.test(text)),
    ...testOf('destination', value(/ destination address=(\S+)/)),
    ...testOf('port', value(/ port port=(\S+)/)),
    ...testOf('protocol', value(/ protocol(?: value)?=(\S+)/)),
    ...(service ? serviceTests(service) : []),
    ...(/ipset=|mac=|icmp-|source-port|destination NOT|priority=|family=ipv6 (?!source)/i.test(text)
      ? [OPAQUE]
      : []),
  ];
  return verdict ? [ruleAt(line, verdict === 'accept' ? 'accept' : 'drop', tests)] : [];
}

function fieldOf(key: string, value: string, line: Line): Zone {
  const words = wordsOf(value);
  const accepts = (testsOf: (word: string) => PacketTest[]) =>
    words.map((word) => ruleAt(line, 'accept', testsOf(word)));
  const fields: Record<string, () => Zone> = {
    target: () => ({ policy: ruleAt(line, words[0] === 'ACCEPT' ? 'accept' : 'drop') }),
    interfaces: () => ({ interfaces: words }),
    sources: () => ({ sources: words }),
    masquerade: () => ({ masquerade: words[0] === 'yes' }),
    services: () => ({ services: accepts(serviceTests) }),
    ports: () => ({ ports: accepts(portTests) }),
    protocols: () => ({ protocols: accepts((word) => testOf('protocol', word)) }),
    'rich rules': () => ({ richRules: [] }),
  };
  return fields[key]?.() ?? {};
}

/** The blocks of --list-all, --list-all-zones and --get-active-zones. */
function zonesIn(lines: Line[]): { zone: Zone; lines: Line[] }[] {
  const zones: { zone: Zone; lines: Line[] }[] = [];
  lines.forEach((line, at) => {
    const text = line.text.trim();
    const name = FIELD.test(lines[at + 1]?.text.trim() ?? '') ? HEADING.exec(text)?.groups?.name : undefined;
    const { key, value = '' } = FIELD.exec(text)?.groups ?? {};
    if (name || (key && zones.length === 0)) zones.push({ zone: { name }, lines: [] });
    const open = zones.at(-1);
    if (!open || !(name || key || text.startsWith('rule '))) return;
    open.lines.push(line);
    if (key) Object.assign(open.zone, fieldOf(key, value, line));
    else if (!name) open.zone.richRules = [...(open.zone.richRules ?? []), ...richRule(line)];
  });
  return zones;
}

const PORT_LIST = /^(?:\d+(?:-\d+)?\/\w+ ?)+$/;

/** The options that print one bare list or one word. */
function answerTo(args: string[], lines: Line[], prompt: Line): Zone | undefined {
  const asked = /--list-(ports?|services?|protocols|interfaces|sources)\b/.exec(args.join(' '))?.[1];
  const query = /--query-port[= ](\S+)/.exec(args.join(' '))?.[1];
  const answers = lines.filter(({ text }) => !/^(?:success|running|active)$/.test(text));
  const [answer] = answers;
  if (query && answer?.text === 'no') {
    const line = { ...answer, text: `firewall-cmd --query-port=${query}: no` };
    return { protocols: [ruleAt(line, 'drop', portTests(query))] };
  }
  if (!asked) return undefined;
  if (!asked.startsWith('port')) {
    const list = answers.find(({ text }) => !PORT_LIST.test(text)) ?? prompt;
    return fieldOf(asked.replace(/e$/, 'es'), list.text, list);
  }
  const list = answers.find(({ text }) => PORT_LIST.test(text)) ?? (answer ? undefined : prompt);
  return list && fieldOf('ports', list.text, list);
}

function readState(section: Section, found: Found): boolean {
  const [off] = matching(found.unread, /^(?:FirewallD is )?not running$/);
  if (off) found.add('service', { unit: 'firewalld', state: 'inactive' }, off.line);
  return off !== undefined || /Authorization failed|command not found/.test(section.raw);
}

export const firewalld: Format = {
  name: 'firewall-cmd',
  read(section, found) {
    const commands = section.commands.filter(({ program }) => program === 'firewall-cmd');
    if (commands.length > 0 ? readState(section, found) : !section.raw.includes('icmp-block')) return;
    const lines = nonEmpty(found.unread);
    const zones = zonesIn(lines);
    const add = (args: string[], zone: Zone, at: Line[]) => {
      const asked = wordAfter(
        args.flatMap((word) => word.split('=')),
        '--zone',
      );
      const name = zone.name ?? asked ?? 'public';
      found.add('firewalldZone', { ...zone, name, permanent: args.includes('--permanent') }, at);
    };
    for (const { zone, lines: at } of zones) add(commands.at(-1)?.args ?? [], zone, at);
    for (const { args, filtered } of zones.length > 0 ? [] : commands) {
      const isSilent = lines.length === 0 && (filtered || section.promptless);
      const zone = isSilent ? undefined : answerTo(args, lines, { number: section.line, text: '' });
      if (zone) add(args, zone, lines.slice(0, 1));
    }
  },
};
