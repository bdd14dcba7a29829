import type { ProbeFact } from '@/lib/evidence/facts';
import type { Pings } from '@/lib/evidence/facts/peer-probe';
import { canonicalIp, familyOf } from '@/lib/net/range';
import type { Found } from '@/lib/parse/format';
import { integerOf, matching } from '@/lib/parse/host/lines';
import type { Command } from '@/lib/parse/transcript/command';
import type { Line, Section } from '@/lib/parse/transcript/section';

const HEADER =
  /^PING (?<name>[\w.:-]{1,253}) ?\((?<ip>[\da-f.:]{2,45})\):?(?: from \S+ \S*:)? (?<size>\d{1,5})\b/;
const FOOTER = /^--- (?<name>\S{1,253}) ping statistics ---/;
const TOTALS = /^(?<sent>\d+) packets transmitted, (?<received>\d+) (?:packets )?received/;
const REPLY = /^\d+ bytes from (?:\S+ \()?(?<ip>[\da-f.:]{2,45}?)\)?: (?:icmp_[sr]eq|seq)=/;
const TOO_LARGE =
  /^(?:ping: |From ).{0,80}(?:message too (?:long|large)|frag needed|packet too big)(?:.{0,30}mtu ?[=:] ?(?<mtu>\d+))?/i;
const UNREACHABLE = /^(?:ping: |connect: |From ).{0,80}(?:unreachable|prohibited|filtered|no route to host)/i;
const ROUND_TRIP =
  /^(?:rtt|round-trip) min\/avg(?:\S{1,20} = [\d.]{1,12}\/(?<mean>\d{1,8}(?:\.\d{1,6})?)\/)?/;
const PARTS = [HEADER, FOOTER, TOTALS, REPLY, TOO_LARGE, UNREACHABLE, ROUND_TRIP];
const TAKES_VALUE = /^-[a-zA-Z]*[cswWiIMtQlp]$/;

type Outcome = Exclude<Pings['result'], 'not-run'>;

/** One that ran in a pod says nothing of its host's own reach, but much of the pod network's. */
export function addProbe(section: Section, found: Found, probe: ProbeFact, at: Line | Line[]): void {
  found.add(section.contained ? 'podProbe' : 'probe', probe, at);
}

function askedBy({ args }: Command) {
  const line = ` ${args.join(' ')}`;
  return {
    target: args.find((word, at) => !word.startsWith('-') && !TAKES_VALUE.test(args[at - 1] ?? '')),
    size: integerOf(/ -[a-zA-Z]*s ?(\d+)/.exec(line)?.[1]),
    dontFragment: / -[a-zA-Z]*M ?do\b/.test(line) || undefined,
  };
}

/** The share of one ping's packets that got no answer, and the mean round trip of the others. */
export function statisticsOf(lines: Line[]): Pick<Pings, 'loss' | 'rttMs'> {
  const { sent, received } = matching(lines, TOTALS)[0]?.groups ?? {};
  const mean = matching(lines, ROUND_TRIP)[0]?.groups.mean;
  return {
    loss: Number(sent) > 0 ? Math.max(0, Number(sent) - Number(received)) / Number(sent) : undefined,
    rttMs: mean === undefined ? undefined : Number(mean),
  };
}

export function outcomeOf(lines: Line[]): (Pick<Pings, 'mtu'> & { result: Outcome }) | undefined {
  const [totals] = matching(lines, TOTALS);
  const tooLarge = matching(lines, TOO_LARGE);
  if (matching(lines, REPLY).length > 0 || Number(totals?.groups.received) > 0) return { result: 'answered' };
  if (tooLarge.length > 0)
    return { result: 'too-large', mtu: tooLarge.map(({ groups }) => integerOf(groups.mtu)).find(Boolean) };
  if (matching(lines, UNREACHABLE).length > 0) return { result: 'unreachable' };
  return totals && { result: 'timeout' };
}

function probeOf(lines: Line[], command: Command | undefined): ProbeFact | undefined {
  const asked = command && askedBy(command);
  const [header, footer, reply] = [HEADER, FOOTER, REPLY].map((part) => matching(lines, part)[0]?.groups);
  const name = header?.ip ?? reply?.ip ?? footer?.name ?? asked?.target;
  const outcome = outcomeOf(lines);
  if (!name || !outcome || name.includes('$')) return undefined;
  const size = integerOf(header?.size) ?? asked?.size;
  const headers = familyOf(name) === 6 ? 48 : 28;
  return {
    protocol: 'icmp',
    target: canonicalIp(name) ?? name.toLowerCase(),
    bytes: size === undefined || size === 56 ? undefined : size + headers,
    dontFragment: asked?.dontFragment,
    ...outcome,
  };
}

/** The lines of each ping. One starts at its header, or after the totals of the one before. */
function runsIn(lines: Line[]): Line[][] {
  const runs: Line[][] = [];
  let isOver = true;
  for (const line of lines) {
    const text = line.text.trimStart();
    if (!PARTS.some((part) => part.test(text))) continue;
    if (HEADER.test(text) || (isOver && !ROUND_TRIP.test(text))) runs.push([]);
    runs.at(-1)?.push(line);
    isOver = TOTALS.test(text) || ROUND_TRIP.test(text);
  }
  return runs;
}

export function readPings(section: Section, found: Found): void {
  const commands = section.commands.filter(({ program }) => /^ping[46]?$/.test(program));
  if (commands.length === 0 && !/PING |ping statistics|bytes from/.test(section.raw)) return;
  runsIn(found.unread).forEach((lines, index) => {
    const probe = probeOf(lines, commands[index]);
    if (probe) addProbe(section, found, probe, lines);
  });
}
