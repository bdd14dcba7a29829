import type { FirewallRule, PacketTest } from '@/lib/evidence/facts';
import type { Line } from '@/lib/parse/transcript/section';
import { OPAQUE, RATE, ruleAt, SIZE, testOf } from './rules';

const VERDICTS = new Map<string, FirewallRule['type']>([
  ['ACCEPT', 'accept'],
  ['DROP', 'drop'],
  ['REJECT', 'drop'],
  ['RETURN', 'return'],
  ['NFQUEUE', 'opaque'],
  ['QUEUE', 'opaque'],
]);
const DECIDES_NOTHING = /^(?:|N?F?LOG|ULOG|(?:CONN)?MARK|TCPMSS|AUDIT|TRACE|SET|CHECKSUM)$/;

const OPTIONS: [RegExp, PacketTest['type']][] = [
  [/^(?:-p|--protocol)$/, 'protocol'],
  [/^--(?:dports?|destination-ports?)$/, 'port'],
  [/^(?:-s|--source)$/, 'source'],
  [/^(?:-d|--destination)$/, 'destination'],
  [/^(?:-i|--in-interface)$/, 'in'],
  [/^(?:-o|--out-interface)$/, 'out'],
  [/^--(?:ct)?state$/, 'state'],
  [/^--mark$/, 'mark'],
  [/^--icmp(?:v6)?-type$/, 'icmpType'],
];
const NO_TEST = /^(?:-m|-c|-j|-g|--comment|--reject-with|--syn)$/;

/** A multiplier follows a large counter: "12K". */
export function packetsOf(text: string | undefined): number | undefined {
  const [, digits, unit = ''] = /^(\d{1,18})([KMGT]?)$/.exec(text ?? '') ?? [];
  return digits ? Number(digits) * 1000 ** (unit ? 'KMGT'.indexOf(unit) + 1 : 0) : undefined;
}

/** Whether the packet is for this host itself, as every packet that a check asks about in INPUT is. */
const addressType = (type: string, negated: boolean) =>
  testOf('state', type.includes('LOCAL') ? 'local' : 'broadcast', negated);

function ruleFor(line: Line, target: string, isGoto: boolean, tests: PacketTest[]): FirewallRule | undefined {
  if (DECIDES_NOTHING.test(target)) return undefined;
  const verdict = VERDICTS.get(target);
  return verdict
    ? ruleAt(line, verdict, tests)
    : { ...ruleAt(line, isGoto ? 'goto' : 'jump', tests), chain: target };
}

/** A rule as `iptables-save` and `iptables -S` print it, after its chain's name. */
export function savedRule(line: Line, options: string, counter?: string): FirewallRule | undefined {
  const words: string[] = options.match(/"(?:[^"\\]|\\.)*"|\S+/g) ?? [];
  const tests = words.flatMap((word, at) => {
    if (!word.startsWith('-') || NO_TEST.test(word)) return [];
    const [value = '', negated] = [words[at + 1], words[at - 1] === '!'];
    if (/^--(?:limit$|hashlimit(?:-upto|-above)?$|hitcount$)/.test(word)) return RATE;
    if (word === '--length') return SIZE;
    if (word === '--dst-type') return addressType(value, negated);
    return testOf(OPTIONS.find(([option]) => option.test(word))?.[1] ?? 'opaque', value, negated);
  });
  const after = (option: string) => (words.includes(option) ? words[words.indexOf(option) + 1] : undefined);
  const rule = ruleFor(line, after('-j') ?? after('-g') ?? '', words.includes('-g'), tests);
  return rule && { ...rule, packets: packetsOf(counter ?? after('-c')) };
}

const ADDRESS = String.raw`!?[\w.:/-]{1,100}`;
const ROW = new RegExp(
  String.raw`^(?:\d+ +)??(?:(?<packets>\d+[KMGT]?) +\d+[KMGT]? +)?(?:(?<target>[A-Za-z][\w-]*) +)?(?<protocol>!?[\w-]+) +(?:--|-f) +(?<rest>.*)`,
);
const PLACES = new RegExp(`^(?<source>${ADDRESS}) +(?<destination>${ADDRESS})(?<extra>.*)`);

const negatable = (type: PacketTest['type'], word = '') =>
  testOf(type, word.replace(/^!/, ''), word.startsWith('!'));

const EXTRAS: [RegExp, (value: string, negated: boolean) => PacketTest[]][] = [
  [/\/\*.*?\*\/|reject-with \S+|\[goto\]|flags:0x17\/0x02/g, () => []],
  [/(?:dpts?:|multiport dports +)(?<not>! ?)?(?<value>\S+)/g, (value, not) => testOf('port', value, not)],
  [/(?<not>! )?\b(?:ct)?state (?<value>\S+)/g, (value, not) => testOf('state', value, not)],
  [/mark match (?<not>! ?)?(?<value>\S+)/g, (value, not) => testOf('mark', value, not)],
  [/ADDRTYPE match dst-type (?<not>!)?(?<value>\S+)/g, addressType],
  [/limit: (?:avg|up to|above) \S+(?: burst \d+)?/g, () => [RATE]],
  [/\blength !?\d\S*/g, () => [SIZE]],
  [/\b(?:tcp|udp)\b/g, () => []],
];

function extraTests(extra: string): PacketTest[] {
  let rest = extra;
  const tests = EXTRAS.flatMap(([pattern, read]) => {
    const matches = [...rest.matchAll(pattern)];
    rest = rest.replace(pattern, '');
    return matches.flatMap(({ groups }) => read(groups?.value ?? '', groups?.not !== undefined));
  });
  return rest.trim() === '' ? tests : [...tests, OPAQUE];
}

export interface Row {
  rule: FirewallRule | undefined;
  /** Only `-v` shows the interfaces that a rule is for. */
  verbose: boolean;
}

/** A row of `iptables -L`. */
export function listedRule(line: Line): Row | undefined {
  const { packets, target = '', protocol, rest = '' } = ROW.exec(line.text.trim())?.groups ?? {};
  const verbose = packets !== undefined;
  const [devices = '', into, out] = verbose ? (/^(\S+) +(\S+) +/.exec(rest) ?? []) : [];
  const { source, destination, extra = '' } = PLACES.exec(rest.slice(devices.length))?.groups ?? {};
  if (!protocol || !source) return undefined;
  const tests = [
    ...negatable('protocol', protocol),
    ...(verbose ? [...negatable('in', into), ...negatable('out', out)] : []),
    ...negatable('source', source),
    ...negatable('destination', destination),
    ...extraTests(extra),
  ];
  const rule = ruleFor(line, target, extra.includes('[goto]'), tests);
  return { rule: rule && { ...rule, packets: packetsOf(packets) }, verbose };
}
