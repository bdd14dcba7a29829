import type { FirewallHook, FirewallRule, PacketTest } from '@/lib/evidence/facts';
import type { Format, Found } from '@/lib/parse/format';
import { markMatching, matching, type Match } from '@/lib/parse/host/lines';
import type { Line } from '@/lib/parse/transcript/section';
import { OPAQUE, portTests, ruleAt, testOf } from './rules';

const STATUS = /^Status: (?<status>active|inactive)$/;
const DEFAULTS = /^Default: (?<input>\w+) \(incoming\), \w+ \(outgoing\)(?:, (?<forward>\w+) \(routed\))?/;
const FORWARD_SETTING = /^(?:\S+:)?DEFAULT_FORWARD_POLICY="?(?<forward>\w+)/;
const ROW =
  /^(?:\[ ?\d+\] )?(?<to>\S.{0,80}?) +(?<action>ALLOW|DENY|REJECT|LIMIT)(?: (?<direction>IN|OUT|FWD))? +(?<from>[^#]{1,120})/;
const FRAME = /^(?:To +Action +From|-- +-{6} +-{4}|Logging: |New profiles: )/;
const END =
  /^(?:(?<address>Anywhere|[\da-f]*[.:][\da-f.:]*[.:][\da-f]*(?:\/\d+)?)(?:\/(?<protocol>[a-z]\w+))? ?)?(?<ports>.*?) ?(?:on (?<device>\S+))?$/;
const WEB_OR_SSH = /^(?:OpenSSH|SSH|Nginx|Apache|WWW|Samba|Postfix|CUPS)\b/i;

function portsOf(text: string): PacketTest[] {
  if (text === '') return [];
  if (/^\d/.test(text)) return portTests(text.replace(/ \(.*/, ''));
  return WEB_OR_SSH.test(text) ? portTests('22,80,443/tcp') : [OPAQUE];
}

function endOf(text = '') {
  return END.exec(text.replace(/ \((?:v6|out|log(?:-all)?)\)/g, '').trim())?.groups ?? {};
}

function ruleOf({ line, groups }: Match): FirewallRule {
  const [to, from] = [endOf(groups.to), endOf(groups.from)];
  const isRouted = groups.direction === 'FWD';
  return ruleAt(line, /ALLOW|LIMIT/.test(groups.action ?? '') ? 'accept' : 'drop', [
    ...(line.text.includes('(v6)') ? [{ type: 'source' as const, values: ['::/0'] }] : []),
    ...testOf('source', from.address),
    ...testOf('destination', to.address),
    ...testOf('protocol', to.protocol ?? from.protocol),
    ...testOf('in', isRouted ? from.device : to.device),
    ...testOf('out', isRouted ? to.device : undefined),
    ...portsOf(to.ports ?? ''),
    ...(from.ports ? [OPAQUE] : []),
  ]);
}

const policyOf = (line: Line, word: string) =>
  ruleAt(line, /^(?:allow|accept)$/i.test(word) ? 'accept' : 'drop');

function addChain(
  found: Found,
  hook: FirewallHook,
  at: Line,
  chain: { policy?: FirewallRule; rules: FirewallRule[]; complete: boolean; assumed: boolean },
) {
  found.add('firewallChain', { program: 'ufw', table: 'ufw', name: hook, hook, ...chain }, at);
}

export const ufw: Format = {
  name: 'ufw status',
  read(section, found) {
    const isAsked = section.command('ufw') !== undefined;
    if (!isAsked && !/Action +From|\(incoming\)|DEFAULT_FORWARD_POLICY/.test(section.raw)) return;
    const lines = found.unread;
    const [status, defaults, setting] = [STATUS, DEFAULTS, FORWARD_SETTING].map((shape) =>
      matching(lines, shape).at(-1),
    );
    const rows = matching(lines, ROW);
    const rulesFor = (direction: string) =>
      rows.filter(({ groups }) => (groups.direction ?? 'IN') === direction).map(ruleOf);
    const isOff = status?.groups.status === 'inactive';
    const complete = isOff || (!section.filtered && status !== undefined);
    const first = defaults ?? status ?? rows[0];
    if (first) {
      const policy =
        (defaults ?? status) && policyOf(first.line, isOff ? 'allow' : (defaults?.groups.input ?? 'deny'));
      addChain(found, 'input', first.line, {
        policy,
        rules: rulesFor('IN'),
        complete,
        assumed: !defaults && !isOff,
      });
    }
    const routing = defaults ?? setting ?? (isOff ? status : undefined);
    if (routing) {
      // "disabled" means that the kernel does not forward at all.
      const word = routing.groups.forward?.replace('disabled', 'allow') ?? 'allow';
      addChain(found, 'forward', routing.line, {
        policy: policyOf(routing.line, word),
        rules: rulesFor('FWD'),
        complete,
        assumed: !isOff,
      });
    }
    for (const shape of [STATUS, ROW, FRAME]) markMatching(found, shape, lines);
  },
};
