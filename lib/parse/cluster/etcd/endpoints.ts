import type { EtcdAlarmFact, EtcdEndpointFact, Failure, FailureCode } from '@/lib/evidence/facts';
import { hostOf, isLoopbackHost } from '@/lib/net/scope';
import type { Found } from '@/lib/parse/format';
import type { Line, Section } from '@/lib/parse/transcript/section';

export const MEMBER_ID = /^[\da-f]{10,16}$/;

const FAILURES: [RegExp, FailureCode, string][] = [
  [/connection refused/, 'refused', 'refused the connection'],
  [/no route to host|network is unreachable/, 'no-route', 'could not be reached'],
  [/no such host/, 'dns', 'has a name that does not resolve'],
  [/unknown authority/, 'wrong-ca', 'has a certificate from another CA than the one given'],
  [
    /certificate is valid for|contain any IP SANs/,
    'name-not-in-certificate',
    'is not named in its certificate',
  ],
  [/certificate has expired/, 'server-certificate-expired', 'has an expired certificate'],
  [/bad certificate|certificate required/, 'credential-refused', 'refused the client certificate'],
  [/first record does not look like|HTTP response to HTTPS/, 'not-tls', 'does not speak TLS'],
  [/connection closed|server preface|: EOF/, 'other', 'hung up'],
  [/deadline exceeded|timeout|timed out|unreachable/, 'timeout', 'did not answer in time'],
];

/** etcd's JSON has ids in decimal, unless etcdctl was given --hex. */
export const hexId = (id: string): string => (/^\d{1,20}$/.test(id) ? BigInt(id).toString(16) : id);

export function failureIn(error: string, endpoint: string): Failure {
  const [, code = 'unavailable', what = 'is not healthy'] =
    FAILURES.find(([pattern]) => pattern.test(error)) ?? [];
  return { code, message: `${endpoint} ${what}.` };
}

export function alarmsIn(text: string): EtcdAlarmFact[] {
  return [...text.matchAll(/(?:memberID: ?(\d{1,20}) {1,3})?alarm: ?(NOSPACE|CORRUPT)/g)].map(
    ([, id = '0', alarm]) => ({
      memberId: hexId(id),
      alarm: alarm === 'NOSPACE' ? 'NOSPACE' : 'CORRUPT',
    }),
  );
}

/** In a static pod, loopback is that of the node that the pod is named after. */
const askerOf = ({ contained, typed = '', host }: Section) =>
  contained ? /\setcd-([a-z\d][\w.-]*)\s/.exec(typed)?.[1] : host;

/** Every host has a 127.0.0.1:2379, so a loopback endpoint takes the name of the host that asked it. */
function nameOf(written: string, section: Section): Pick<EtcdEndpointFact, 'endpoint' | 'local'> | undefined {
  const hasScheme = written.includes('://');
  const url = URL.parse(hasScheme ? written : `https://${written}`);
  const host = hostOf(written);
  if (!url || !host || !/^https?:$/.test(url.protocol)) return undefined;
  const asker = isLoopbackHost(host) && /^(2379|4001)$/.test(url.port) ? askerOf(section) : undefined;
  if (asker) url.hostname = asker;
  return { endpoint: hasScheme ? url.origin : url.host, local: asker ? true : undefined };
}

const CLIENT_WARNING =
  /"target": ?"[\w-]{1,30}:\/\/[^/"]{0,80}\/(?:https?:\/\/)?([^"/]{1,300})".{0,300}?connection error(.{1,600})/;
const warnings = new WeakMap<Section, Map<string, string>>();

/** etcdctl calls every failure a timeout, and gives the real cause in a warning above. */
function causeFor(endpoint: string, section: Section): string {
  const known =
    warnings.get(section) ??
    new Map(
      section.lines.flatMap(({ text }) => {
        const [, target, cause] = CLIENT_WARNING.exec(text) ?? [];
        return target && cause ? [[target, cause] as const] : [];
      }),
    );
  warnings.set(section, known);
  return known.get(endpoint.replace(/^\w+:\/\//, '')) ?? '';
}

const LONGEST_ANSWER = 2000;

/** An answer may quote one of etcd's errors, and the reader of logs has then taken its line. */
export const answerLines = ({ lines }: Section, found: Found): Line[] =>
  found.isDone || lines.length > LONGEST_ANSWER ? found.unread : lines;

/** With --cluster, etcdctl asks every member that has started. */
export function markAskedAll(section: Section, found: Found): void {
  if (/\s--cluster\b/.test(section.typed ?? '')) found.whole('etcdEndpoint');
}

/** What an endpoint said of itself, or the error that came in its place. */
export function addEndpoint(
  section: Section,
  found: Found,
  { endpoint, error, ...said }: EtcdEndpointFact & { error?: string },
  at: Line | Line[],
): void {
  const named = nameOf(endpoint, section);
  if (!named) return;
  const add = (more: Partial<EtcdEndpointFact>) =>
    found.add('etcdEndpoint', { ...said, ...named, ...more }, at);
  if (error === undefined) return add({});
  // A member with an alarm or without a leader is called unhealthy, and still answers.
  if (/no leader|^unhealthy$/i.test(error)) return add({ leaderId: null, leaderless: true });
  if (!/alarm/i.test(error))
    return add({ failure: failureIn(causeFor(endpoint, section) + error, named.endpoint) });
  add({});
  for (const alarm of ['NOSPACE', 'CORRUPT'] as const)
    if (error.includes(alarm)) found.add('etcdAlarm', { memberId: '0', alarm }, at);
}
