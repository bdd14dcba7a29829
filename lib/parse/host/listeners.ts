import type { Format, Found } from '@/lib/parse/format';
import type { Command } from '@/lib/parse/transcript/command';
import { ipOf } from './addresses';
import { hasOption, integerOf, matching, operandsOf, markMatching, type Match } from './lines';
import { untruncated } from './programs';

const SS =
  /^(?:(?<protocol>tcp|udp)\s+)?(?<state>LISTEN|UNCONN)\s+\d+\s+\d+\s+(?<local>\S+)\s+\S+:\*(?<rest>.*)/;
const NETSTAT = /^(?<protocol>tcp|udp)6?\s+\d+\s+\d+\s+(?<local>\S+)\s+\S+:\*(?<rest>.*)/;
const HEADER = /^(?:(?:Netid\s+)?State\s+Recv-Q\s|Proto\s+Recv-Q\s|Active Internet connections )/;

/** False when the port or the address is shown by name. */
function addListener(found: Found, { line, groups }: Match): boolean {
  const { protocol, state, local = '', rest = '' } = groups;
  const colon = local.lastIndexOf(':');
  const host = local
    .slice(0, colon)
    .replace(/[[\]]|%.*/g, '')
    .replace(/^::ffff:(?=\d+\.)/, '');
  const address = /^(?:\*|0\.0\.0\.0|::)$/.test(host) ? null : ipOf(host);
  const port = integerOf(local.slice(colon + 1));
  if (port === undefined || address === undefined) return false;
  const program = /(?:\(\("|\s\d{1,8}\/)([\w.-]+)/.exec(rest)?.[1];
  const isUdp = protocol ? protocol === 'udp' : state === 'UNCONN';
  found.add(
    'listener',
    { protocol: isUdp ? 'udp' : 'tcp', address, port, program: program && untruncated(program) },
    line,
  );
  return true;
}

function markWhole(found: Found, command: Command): void {
  if (operandsOf(command).length > 0 || !hasOption(command, 'la') || hasOption(command, '46x')) return;
  const asked = ['tcp', 'udp'].filter((protocol) => hasOption(command, protocol.charAt(0), `--${protocol}`));
  found.whole('listener', asked.length === 1 ? asked[0] : undefined);
}

/** A listing of one protocol is whole for the scope "tcp" or "udp". */
export const listeners: Format = {
  name: 'listening ports',
  read(section, found) {
    const command = section.command('ss', 'netstat');
    const lines = found.unread;
    const added = [SS, NETSTAT].flatMap((row) => matching(lines, row)).map((row) => addListener(found, row));
    if (!command && added.length === 0) return;
    const headers = matching(lines, HEADER);
    markMatching(found, HEADER, lines);
    if (command && added.length + headers.length > 0 && added.every(Boolean)) markWhole(found, command);
  },
};
