import type { ProbeFact } from '@/lib/evidence/facts';
import { canonicalIp } from '@/lib/net/range';
import type { Format, Found } from '@/lib/parse/format';
import { integerOf, matching, nonEmpty, operandsOf } from '@/lib/parse/host/lines';
import type { Command } from '@/lib/parse/transcript/command';
import type { Line, Section } from '@/lib/parse/transcript/section';
import { addProbe, readPings } from './ping';

type Result = ProbeFact['result'];
type Place = Pick<ProbeFact, 'target' | 'port'>;

const HOST = String.raw`\[?(?<target>[\w.:-]{1,253}?)\]?`;
const PORT = String.raw`(?<port>\d{1,5})`;
const ALIAS = String.raw`(?: \([^()]{1,80}\))?`;

/** Lines of nc, ncat, telnet, curl and wget that name what was dialled. */
const NAMING = [
  `^(?:nc: |\\* )?connect to ${HOST}${ALIAS} port ${PORT} (?!\\(udp)`,
  `^Connection to ${HOST}${ALIAS} ${PORT} port \\[tcp`,
  `(?:^curl: \\(\\d+\\)|^\\*) Failed (?:to )?connect to ${HOST}(?: port |:)${PORT}[ :;]`,
  `^\\* Connected to ${HOST}${ALIAS} port ${PORT}`,
  `^Ncat: Connect(?:ed|ion) to ${HOST}:${PORT}[. ]`,
  `^Connecting to ${HOST}(?::${PORT})\\.\\.\\. `,
  `^(?:\\S{1,253} )\\[(?<target>[\\d.]{7,15})\\] ${PORT} \\(\\S{1,40}\\) `,
].map((pattern) => new RegExp(pattern));

const RESULTS: [RegExp, Result][] = [
  [/Connection refused/i, 'refused'],
  [/No route to host|(?:Network|Host) is unreachable/i, 'unreachable'],
  [/succeeded!|Connected to |\.\.\. connected|\) open$|^curl: \((?:22|35|51|52|56|60)\)/, 'answered'],
  // A transfer that stalls had its connection.
  [
    /timed out after .{1,60} bytes received|^HTTP\/[\d.]+ \d{3}|^ok$|"kind": ?"Status"|"gitVersion"/,
    'answered',
  ],
  [/(?<!Resolving )timed out|Timeout was reached|^Ncat: TIMEOUT/i, 'timeout'],
];

const resultOf = ({ text }: Line) => RESULTS.find(([pattern]) => pattern.test(text.trim()))?.[1];

function placeOf(host = '', port?: string): Place | undefined {
  const target = canonicalIp(host.replace(/[[\]]/g, '')) ?? host.toLowerCase();
  return /^[\w.:-]+$/.test(target) && integerOf(port) ? { target, port: Number(port) } : undefined;
}

function dialledBy(command: Command): Place | undefined {
  const operands = operandsOf(command);
  if (!/^(curl|wget)$/.test(command.program)) {
    const at = operands.findIndex((word) => !/^\d+s?$/.test(word));
    const isUdp = command.args.some((word) => /^-[a-z]*u|^--udp/.test(word));
    return isUdp ? undefined : placeOf(operands[at], operands[at + 1]);
  }
  const word = operands.find((one) => /^\w+:\/\/|^[\d.]{7,15}(?:[:/]|$)|^[\w.-]+:\d+/.test(one)) ?? '';
  const url = URL.parse(word.includes('://') ? word : `http://${word}`);
  return url ? placeOf(url.hostname, url.port || (url.protocol === 'https:' ? '443' : '80')) : undefined;
}

/** An error that does not repeat the address takes it from the command. */
function readByCommand(section: Section, found: Found): void {
  const [command, another] = section.commands.filter(({ program }) =>
    /^(nc|ncat|netcat|telnet|curl|wget)$/.test(program),
  );
  const place = command && !another ? dialledBy(command) : undefined;
  const line = nonEmpty(section.lines).find(resultOf);
  const result = line && resultOf(line);
  if (place && result) addProbe(section, found, { protocol: 'tcp', ...place, result }, line);
}

function readConnections(section: Section, found: Found): void {
  const lines = found.unread.filter(({ text }) => text.length < 400 && /onnect|open$/.test(text));
  const named = NAMING.flatMap((pattern) => matching(lines, pattern))
    .toSorted((a, b) => a.line.number - b.line.number)
    .flatMap(({ line, groups }) => {
      const [place, result] = [placeOf(groups.target, groups.port), resultOf(line)];
      return place && result ? { line, probe: { protocol: 'tcp' as const, ...place, result } } : [];
    });
  for (const { line, probe } of named) addProbe(section, found, probe, line);
  if (named.length === 0) readByCommand(section, found);
}

export const probes: Format = {
  name: 'ping, nc or curl',
  read(section, found) {
    readPings(section, found);
    readConnections(section, found);
  },
};
