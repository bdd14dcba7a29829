import type { Flow } from '@/lib/evidence/facts';
import { canonicalIp } from '@/lib/net/range';
import type { Format } from '@/lib/parse/format';
import { integerOf, markMatching, matching, wordAfter } from '@/lib/parse/host/lines';
import type { Command } from '@/lib/parse/transcript/command';
import type { Line } from '@/lib/parse/transcript/section';
import { portNamed, quoted } from './rules';

const MOST_FLOWS = 200;
const START = /^(?:\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d\.\d{3,9} (?:(?<device>\S+) +(?:In|Out|[BMP]) )?/;
const ENDS = /(?:^|IP6? |\) |\d: )(?<from>[\w.:-]{1,253}) > (?<to>[\w.:-]{1,253}): (?<rest>.*)/;
const LISTENING = /^(?:tcpdump: )?listening on (?<device>[^\s,]+),/;
const TOTAL = /^(?:\^C)?\d+ packets? (?:captured|received by filter|dropped by \w+)$/;
const FRAME = /^(?:tcpdump: |dropped privs|\^C$|IP6? \S+ > |IP6? \(|\S+ > \S+: )/;
const TAKES_VALUE = /^-[a-zA-Z]*[icswrTQ]$/;
const TUNNEL = /\b(?:OTV|VXLAN|Geneve), /;

/** tcpdump joins a port to its address with one more dot. */
function endOf(text: string, hasPort: boolean): { host: string; port?: number } {
  const whole = canonicalIp(text);
  const dot = text.lastIndexOf('.');
  if (whole || !hasPort || dot < 0) return { host: whole ?? text };
  const host = text.slice(0, dot);
  return { host: canonicalIp(host) ?? host, port: integerOf(portNamed(text.slice(dot + 1))) };
}

function protocolOf(rest: string, header: string): Flow['protocol'] {
  if (/^IP6? /.test(rest) || /proto IPIP/.test(header)) return 'ipip';
  if (rest.startsWith('ICMP')) return /prohibited/.test(rest) ? 'prohibited' : 'icmp';
  return rest.startsWith('Flags [') ? 'tcp' : 'udp';
}

/** With -v, a packet's addresses are on the line after its time. What a tunnel carries follows them. */
function flowOf(line: Line, next: Line | undefined): Flow | undefined {
  const isSplit = /^\s/.test(next?.text ?? '') && / proto \w+ \(\d+\), length \d+\)$/.test(line.text);
  const shown = isSplit && next ? next : line;
  const {
    from,
    to,
    rest = '',
  } = ENDS.exec(
    shown.text
      .trim()
      .replace(/^.*?ethertype /, '')
      .slice(0, 600),
  )?.groups ?? {};
  if (!from || !to || rest.startsWith('ethertype')) return undefined;
  const protocol = protocolOf(rest, line.text);
  const hasPort = protocol === 'tcp' || protocol === 'udp';
  const { host, port } = endOf(to, hasPort);
  return {
    protocol,
    from: endOf(from, hasPort).host,
    to: host,
    port,
    tunnel: TUNNEL.test(rest) || undefined,
    badChecksum: rest.startsWith('[bad udp cksum') || undefined,
    ...quoted(shown),
  };
}

const filterOf = ({ args }: Command) =>
  args
    .filter((word, at) => !word.startsWith('-') && !TAKES_VALUE.test(args[at - 1] ?? ''))
    .flatMap((word) => word.match(/[^\s()]+/g) ?? []);

export const tcpdump: Format = {
  name: 'tcpdump',
  read(section, found) {
    const command = section.command('tcpdump');
    if (!command && !/listening on \S+ link-type|\d{6} (?:\S+ +\w+ +)?IP6? /.test(section.raw)) return;
    const lines = section.lines.filter(({ text }) => text !== '');
    const flows = new Map<string, Flow>();
    lines.forEach((line, at) => {
      const flow = START.test(line.text.trimStart()) ? flowOf(line, lines[at + 1]) : undefined;
      const key = [flow?.protocol, flow?.from, flow?.to, flow?.port].join();
      if (flow && !flows.has(key) && flows.size < MOST_FLOWS) flows.set(key, flow);
    });
    const [listening] = matching(lines, LISTENING);
    const ran = listening ?? matching(lines, TOTAL)[0];
    const isSilent = command !== undefined && !section.promptless && lines.every(({ text }) => text === '^C');
    if (flows.size === 0 && !ran && !isSilent) return;
    const option = command?.args.find((word) => /^-[a-zA-Z]*i$/.test(word)) ?? '-i';
    const device = listening?.groups.device ?? wordAfter(command?.args ?? [], option);
    const captured = Number(/(\d+) packets? captured/.exec(section.raw)?.[1] ?? 0);
    const isShown = !command?.args.includes('-w') && (flows.size > 0 || captured === 0);
    const complete = isShown && !section.filtered && flows.size < MOST_FLOWS;
    found.add('capture', {
      device,
      filter: command && filterOf(command),
      flows: [...flows.values()],
      complete,
    });
    for (const shape of [START, LISTENING, TOTAL, FRAME]) markMatching(found, shape, lines);
  },
};
