import type { Message } from './message';

/** A value that a line may or may not hold, anywhere before the error itself. */
const before = (part: string) => `(?=(?:.*?${part}(?=.*x509))?)`;

/**
 * What surrounds one of Go's certificate errors. `endpoint` is what was dialled; `client` is set when a server
 * refuses its caller's certificate, `grpc` when etcd's client library speaks, and `kubectl` when kubectl does.
 */
const CIRCUMSTANCES = [
  String.raw`(?:https://|connect to \{ ?|Addr\\?"?: ?\\?")(?!https?:|Addr)(?<endpoint>[\w[][\w.:[\]-]{0,260}[\w\]])`,
  '(?<client>Unable to authenticate the request|verify client|rejected connection)',
  '(?<grpc>authentication handshake failed)',
  '(?<kubectl>Unable to connect to the server|get current server API group list)',
]
  .map(before)
  .join('');

const TIME = String.raw`\d{4}-\d\d-\d\dT[\d:]{8}(?:Z|[+-]\d\d:\d\d)`;
const OUT_OF_DATE = 'certificate has expired or is not yet valid';

/** The limit's group comes before the clock's, so that a repeated line keeps its subject. */
const outOfDate = (side: string, limit: string) =>
  new RegExp(`^${CIRCUMSTANCES}.*?current time (?=${TIME} is ${side} (?<${limit}>${TIME}))(?<clock>${TIME})`);

/** `wanted` is the name that was dialled, and the subject; `names` are those that the certificate holds. */
const NAME_MISSING = [
  String.raw`^(?=.*?x509: .{0,1500}?(?:, not|none matched|wanted to match|validate certificate for) (?<wanted>[\w:][\w.:-]{0,252}\w))`,
  CIRCUMSTANCES,
  '(?:.*?certificate is valid for (?<names>.{1,1500}?), not )?',
].join('');

export const CONTROL_PLANE_MESSAGES = [
  { type: 'x509-expired', clues: [OUT_OF_DATE], pattern: outOfDate('after', 'notAfter') },
  { type: 'x509-not-yet-valid', clues: [OUT_OF_DATE], pattern: outOfDate('before', 'notBefore') },
  // Before Go 1.14 the message does not say which, nor does a line that was cut short.
  {
    type: 'x509-time-invalid',
    clues: [OUT_OF_DATE],
    pattern: new RegExp(`^${CIRCUMSTANCES}.*?${OUT_OF_DATE}(?!: current time ${TIME} is \\w+ ${TIME})`),
  },
  {
    type: 'x509-name-missing',
    clues: [
      'x509: certificate is valid for',
      'is not valid for any names',
      'cannot validate certificate for',
    ],
    pattern: new RegExp(NAME_MISSING),
  },
] as const satisfies readonly Message[];
