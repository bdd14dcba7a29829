import type { Message } from './message';

const IP = String.raw`\[?[\da-f.:]{3,45}?\]?`;
/** The prefixes under which ufw, firewalld and hand-written rules log what they drop. */
const DROPPED = String.raw`(?<by>UFW BLOCK|_REJECT|_DROP|[Dd]rop|DROP|[Dd]en(?:y|ied)|REJECT).{0,30}?`;
const ADDRESSES = String.raw`.{0,160}?SRC=(?<source>\S{3,45}) DST=(?<destination>\S{3,45}) `;

export const TRAFFIC_MESSAGES = [
  {
    type: 'udp-checksum-bad',
    clues: ['bad checksum. From'],
    pattern: new RegExp(
      String.raw`UDP(?:v6)?: bad checksum\. From (?<source>${IP}):\d{1,5} to ${IP}:(?<port>\d{1,5}) `,
    ),
  },
  {
    type: 'firewall-dropped-input',
    clues: [' OUT= '],
    // The subject comes first: the port, or the protocol when it has none.
    pattern: new RegExp(
      String.raw`^(?=.{0,500}? PROTO=(?:\w+ SPT=\d+ DPT=)?(\w+)).{0,200}?${DROPPED}IN=\S+ OUT= ${ADDRESSES}.{0,120}?PROTO=(?<protocol>\w+)`,
    ),
  },
  {
    type: 'firewall-dropped-forward',
    clues: [' OUT='],
    pattern: new RegExp(
      String.raw`^(?=.{0,250}?IN=(?<devices>\S+ OUT=\S+) ).{0,200}?${DROPPED}IN=${ADDRESSES}`,
    ),
  },
  {
    type: 'dial-unanswered',
    clues: ['i/o timeout', 'no route to host', 'connection timed out'],
    pattern: new RegExp(
      String.raw`(?:dial (?:tcp|udp) |read udp \S{1,60}->)(?<endpoint>${IP}:\d{1,5}): (?:\w+: )?(?:i/o timeout|no route to host|connection timed out)`,
    ),
  },
  { type: 'dns-unanswered', clues: ['no servers could be reached'] },
] as const satisfies readonly Message[];
