import type { FirewallRule } from '@/lib/evidence/facts';
import type { Format } from '@/lib/parse/format';
import { nonEmpty } from '@/lib/parse/host/lines';
import type { Line, Section } from '@/lib/parse/transcript/section';
import { parseYaml } from '@/lib/parse/yaml';
import { ruleAt, testOf } from './rules';

const LISTINGS: [program: string, command: RegExp, shape: RegExp][] = [
  [
    'aws',
    /describe-security-group/,
    /"IpPermissions"|"IpProtocol"|^IPPERMISSIONS\s|Custom (?:TCP|UDP)|All (?:TCP|UDP|traffic)\s/m,
  ],
  ['openstack', /security group (?:rule list|show)/, /\| IP Protocol \|/],
  ['gcloud', /firewall-rules (?:list|describe)/, /^NAME +NETWORK +DIRECTION +PRIORITY|IPProtocol/m],
  ['az', /nsg (?:rule list|show)/, /"destinationPortRange"/],
  ['hcloud', /firewall describe/, /^[ \t]*- Direction:[ \t]+in$/m],
];

const RANGE = /(?<![\w.:])(?:\d{1,3}(?:\.\d{1,3}){3}(?:\/\d{1,2})?|[\da-f]*:[\da-f:]*:[\da-f]*\/\d{1,3})/g;
const PROTOCOL = /^(?:tcp|udp|icmp\w*|ipip|ipencap|esp|all|any|-1|\*|4|6|17|50|94)$/;
const OUTBOUND = /egress|outbound|\bdeny\b/i;

/** Without a range, a rule is for the members of a group, which are taken to be the nodes. */
function allowing(line: Line, protocol: string, ports: string | undefined, sources: string[]): FirewallRule {
  const hasPorts = /^(?:tcp|udp|6|17)$/i.test(protocol) && /^\d/.test(ports ?? '');
  return ruleAt(line, 'accept', [
    ...testOf('protocol', protocol),
    ...(hasPorts ? testOf('port', ports) : []),
    ...(sources.length > 0 ? testOf('source', sources.join()) : []),
  ]);
}

const rangesIn = (text: string) => (/\bsg-|"GroupId"/.test(text) ? [] : (text.match(RANGE) ?? []));

/** A row of a table, whose columns each client orders and draws in its own way. */
function rowRules(line: Line): FirewallRule[] {
  if (OUTBOUND.test(line.text)) return [];
  const sources = rangesIn(line.text);
  const text = line.text
    .toLowerCase()
    .replace(RANGE, ' ')
    .replace(/(\d) - (\d)/, '$1-$2');
  const words = text.split(/[\s|,]+/).filter(Boolean);
  // gcloud lists several in one cell: "tcp:22,udp:8472,icmp".
  if (/\b(?:tcp|udp):\d/.test(text) || /\bingress +\d+ +\S*(?:icmp|tcp|udp|all|ipip)/.test(text))
    return words
      .map((word) => word.split(':'))
      .flatMap(([protocol = '', ports]) =>
        PROTOCOL.test(protocol) ? allowing(line, protocol, ports, sources) : [],
      );
  const protocol =
    words.find((word) => /^(?:tcp|udp|icmp|ipip)$/.test(word)) ?? words.find((word) => PROTOCOL.test(word));
  // OpenStack prints None for a rule that takes every protocol.
  if (!protocol)
    return /\| (?:None)? *\| IPv[46] /.test(line.text) && /ingress/.test(text)
      ? [allowing(line, 'all', undefined, sources)]
      : [];
  const numbers = words.filter((word) => /^\d+(?:[-:]\d+)?$/.test(word));
  const ports = numbers.find((word) => /[-:]/.test(word)) ?? numbers.slice(-2).join('-');
  return [allowing(line, protocol, /allow/.test(text) ? numbers.at(-1) : ports, sources)];
}

function fieldOf(object: object, name: RegExp): string | undefined {
  const values = Object.entries(object).flatMap(([key, value]: [string, unknown]) =>
    name.test(key) ? value : [],
  );
  return values.filter((value) => typeof value === 'string' || typeof value === 'number').join() || undefined;
}

/** Every object that has a protocol, at any depth of a JSON or YAML answer. */
function documentRules(value: unknown, at: Line): FirewallRule[] {
  if (typeof value !== 'object' || value === null) return [];
  const entries: [string, unknown][] = Object.entries(value);
  const isOutbound = entries.some(([key, inner]) =>
    /^is.?egress$/i.test(key)
      ? inner === true
      : /^(?:direction|access)$/i.test(key) && /^(?:egress|out|deny)/i.test(String(inner)),
  );
  if (isOutbound) return [];
  if (!entries.some(([key]) => /^(?:ip.?)?proto(?:col)?$/i.test(key)))
    return entries.flatMap(([key, inner]) => (/egress|denied/i.test(key) ? [] : documentRules(inner, at)));
  const protocol = fieldOf(value, /proto(?:col)?$/i) ?? 'all';
  const [from, to] = [/^from(?:.?port)?$|_min$/i, /^to(?:.?port)?$|_max$/i].map((name) =>
    fieldOf(value, name),
  );
  const ports = from ? `${from}-${to ?? from}` : fieldOf(value, /^(?:destination)?port.?(?:range)?s?$/i);
  const sources = rangesIn(
    JSON.stringify(entries.filter(([key]) => key !== 'GroupId' && !/^dest|Id$/.test(key))),
  );
  const text = [protocol, ports, sources.length > 0 ? `from ${sources.join()}` : ''].join(' ');
  return [allowing({ ...at, text }, protocol, ports, sources)];
}

function rulesIn(lines: Line[]): FirewallRule[] {
  const [first] = lines;
  if (!first) return [];
  const text = lines.map((line) => line.text.replaceAll('\t', ' ')).join('\n');
  if (!/proto(?:col)?"?: /i.test(text)) return lines.flatMap(rowRules);
  const end = /^\s*[[{]/.test(text)
    ? Math.max(text.lastIndexOf('}'), text.lastIndexOf(']')) + 1
    : text.length;
  return documentRules(parseYaml(text.slice(0, end), { firstLine: first.number }).document, first);
}

function programOf(section: Section): string | undefined {
  const [command] = section.commands;
  return LISTINGS.find(([program, asked, shape]) =>
    command ? command.program === program && asked.test(command.args.join(' ')) : shape.test(section.raw),
  )?.[0];
}

export const securityGroups: Format = {
  name: 'security group',
  read(section, found) {
    const opening = section.commands.find(({ args }) =>
      /authorize-security-group-ingress|(?:rules?|firewall) (?:create|add-rule)/.test(args.join(' ')),
    );
    // What was listed before a rule was added is out of date.
    if (opening && !section.promptless)
      return found.add('securityGroup', {
        name: 'added rule',
        program: opening.program,
        rules: [],
        complete: false,
      });
    const program = programOf(section);
    const lines = program ? nonEmpty(found.unread) : [];
    const rules = rulesIn(lines);
    if (!program || rules.length === 0) return;
    const name = /\bsg-[\da-f]{8,17}\b/.exec(section.typed ?? '')?.[0] ?? `${program} line ${section.line}`;
    const isNarrowed =
      section.filtered ||
      /\[\?|--protocol/.test(section.typed?.replace(/\[\?(?:!IsEgress|IsEgress==)/, '') ?? '');
    found.add('securityGroup', { name, program, rules, complete: !isNarrowed }, lines);
  },
};
