import type { FirewallChainFact, FirewallHook, FirewallRule, PacketTest } from '@/lib/evidence/facts';
import type { Format, Found } from '@/lib/parse/format';
import { integerOf } from '@/lib/parse/host/lines';
import type { Line, Section } from '@/lib/parse/transcript/section';
import { CLUSTER_CHAIN, PER_WORKLOAD } from './iptables';
import { OPAQUE, RATE, ruleAt, SIZE, testOf } from './rules';

const TABLE = /^table (?<family>ip6?|inet|bridge|arp|netdev) (?<name>\S+) \{/;
const BLOCK = /^(?<kind>chain|set|map|flowtable|ct helper|counter) (?<name>\S+) \{/;
const BASE = /^type (?<type>\w+) hook (?<hook>\w+) .*?(?:policy (?<policy>accept|drop);)?$/;
const VALUE = String.raw`(?<not>!= )?(?<value>\{[^{}]*\}|\S+)`;
const VERDICT = /(?:^| )(?<verdict>accept|drop|reject|return|queue|(?:jump|goto) (?<chain>[^\s,]+))(?= |$).*/;
const VERDICT_MAP = /^(?<key>.*) vmap (?:\{(?<entries>[^{}]*)\}|@\S+)/;
/** These keep their rules in maps, and pass what is not for a Service or a pod. */
const NOT_A_FIREWALL = /^(?:kube-proxy|calico)$/;
const FAMILIES = new Map<string, 4 | 6>([
  ['ip', 4],
  ['ip6', 6],
]);

const EXPRESSIONS = (
  [
    ['port', '(?<protocol>tcp|udp|th) dport'],
    ['protocol', '(?:meta l4proto|ip protocol|ip6 nexthdr)'],
    ['icmpType', '(?<protocol>icmp|icmpv6) type'],
    ['source', 'ip6? saddr'],
    ['destination', 'ip6? daddr'],
    ['in', '(?:meta )?iif(?:name)?'],
    ['out', '(?:meta )?oif(?:name)?'],
    ['state', '(?:ct state|ct status|fib daddr type)'],
    ['mark', String.raw`meta mark (?:& \S+ (?:== )?)?(?!set)`],
  ] as const
).map(([type, key]) => ({ type, pattern: new RegExp(`\\b${key} ?${VALUE}`, 'g') }));

type Sets = Map<string, string>;

function testsIn(text: string, sets: Sets): PacketTest[] {
  let rest = text
    .replace(/counter(?: packets \d+ bytes \d+)?|\blog\b.*|meta nfproto ipv4/g, '')
    .replace(/@([\w-]+)/g, (written, name: string) => sets.get(name) ?? written);
  const tests = EXPRESSIONS.flatMap(({ type, pattern }) => {
    const matches = [...rest.matchAll(pattern)];
    rest = rest.replace(pattern, '');
    return matches.flatMap(({ groups: { protocol, not, value } = {} }) => [
      ...(protocol === 'th' ? [] : testOf('protocol', protocol)),
      ...testOf(type, value, not !== undefined),
    ]);
  });
  const implied = /\b(icmp|icmpv6|tcp|udp) /.exec(rest)?.[1];
  if (rest.includes('limit rate ')) tests.push(RATE);
  if (/\b(?:meta|ip6?) length /.test(rest)) tests.push(SIZE);
  if (rest.includes('meta nfproto ipv6')) tests.push({ type: 'source', values: ['::/0'] });
  return rest.trim() === '' ? tests : [...tests, ...testOf('protocol', implied), OPAQUE];
}

const TYPES = ['accept', 'return', 'jump', 'goto'] as const;

function rulesIn(line: Line, text: string, sets: Sets): FirewallRule[] {
  const { key, entries } = VERDICT_MAP.exec(text)?.groups ?? {};
  if (key && entries === undefined) return [ruleAt(line, 'opaque')];
  if (key && entries)
    return entries
      .split(',')
      .flatMap((entry) => rulesIn(line, `${key}${entry.replace(' :', '').trimEnd()}`, sets));
  const match = VERDICT.exec(text.replace(/xt target "?REJECT"?/, 'reject'));
  if (!match) return [];
  const { verdict = '', chain } = match.groups ?? {};
  const type = TYPES.find((one) => verdict.startsWith(one)) ?? (verdict === 'queue' ? 'opaque' : 'drop');
  const packets = integerOf(/counter packets (\d+)/.exec(text)?.[1]);
  return [{ ...ruleAt(line, type, testsIn(text.slice(0, match.index), sets)), chain, packets }];
}

const HOOKS: FirewallHook[] = ['input', 'forward', 'output'];

type Chain = Pick<FirewallChainFact, 'name' | 'hook' | 'policy' | 'rules' | 'complete'> & { at: Line };

function chainOf(name: string, [at, ...body]: [Line, ...Line[]], sets: Sets): Chain {
  const chain: Chain = { name, at, rules: [], complete: body.at(-1)?.text.trim() === '}' };
  for (const line of body) {
    const text = line.text.trim().replace(/ ?(?:comment|prefix) "[^"]*"| # handle \d+/g, '');
    const base = BASE.exec(text)?.groups;
    if (/^(?:\.{3}|…)/.test(text)) chain.complete = false;
    if (base?.type === 'filter') chain.hook = HOOKS.find((hook) => hook === base.hook);
    if (base) chain.policy = ruleAt(line, base.policy === 'drop' ? 'drop' : 'accept');
    else chain.rules.push(...rulesIn(line, text, sets));
  }
  return chain;
}

interface Table {
  family: string;
  name: string;
  blocks: { kind: string; name: string; lines: [Line, ...Line[]] }[];
}

function tablesIn(found: Found): Table[] {
  const tables: Table[] = [];
  const used: Line[] = [];
  let open: Line[] | undefined;
  for (const line of found.unread) {
    const text = line.text.trim();
    const table = TABLE.exec(text)?.groups;
    const block = BLOCK.exec(text)?.groups;
    if (table) tables.push({ family: table.family ?? '', name: table.name ?? '', blocks: [] });
    else if (block) {
      // grep may have removed the table's own line.
      if (tables.length === 0) tables.push({ family: 'inet', name: 'filter', blocks: [] });
      const lines: [Line, ...Line[]] = [line];
      tables.at(-1)?.blocks.push({ kind: block.kind ?? '', name: block.name ?? '', lines });
      open = lines;
    } else open?.push(line);
    if (table || open || text === '}') used.push(line);
    if (table || text === '}') open = undefined;
  }
  if (tables.length > 0) found.use(used);
  return tables;
}

function addTable(section: Section, found: Found, { family, name: table, blocks }: Table): void {
  if (!/^(?:ip6?|inet)$/.test(family) || NOT_A_FIREWALL.test(table)) return;
  const sets: Sets = new Map();
  for (const { name, lines } of blocks.filter(({ kind }) => kind === 'set')) {
    const elements = /elements = (\{[^{}]*\})/.exec(lines.map(({ text }) => text).join(' '))?.[1];
    if (elements) sets.set(name, elements);
  }
  const losesLines = section.commands.some(({ pipes }) =>
    pipes.some(
      ([program = '', ...args]) => program.endsWith('grep') && !/^-A|^-v kube-$/.test(args.join(' ')),
    ),
  );
  for (const { kind, name, lines } of blocks) {
    if (kind !== 'chain' || PER_WORKLOAD.test(name)) continue;
    const { at, complete, ...chain } = chainOf(name, lines, sets);
    const place = { family: FAMILIES.get(family), table: `${family} ${table}` };
    found.add(
      'firewallChain',
      { program: 'nft', ...place, ...chain, complete: complete && !losesLines, assumed: false },
      at,
    );
  }
}

export const nft: Format = {
  name: 'nft list ruleset',
  read(section, found) {
    if (
      !/^[ \t]*(?:table (?:ip6?|inet)|chain) \S+ \{/m.test(section.raw) ||
      section.path?.startsWith('/etc/')
    )
      return;
    const tables = tablesIn(found);
    for (const table of tables) addTable(section, found, table);
    // iptables-nft keeps its rules in tables of iptables' names.
    const ruleLines = tables
      .filter(({ family, name }) => family === 'ip' && /^(?:filter|nat)$/.test(name))
      .flatMap(({ blocks }) =>
        blocks.filter(({ name }) => CLUSTER_CHAIN.test(name) && name !== 'KUBE-FIREWALL'),
      )
      .flatMap(({ lines }) => lines.slice(1, -1));
    if (ruleLines.length > 0)
      found.add('iptablesRules', { backend: 'nft', count: ruleLines.length, kubernetes: true }, ruleLines);
  },
};
