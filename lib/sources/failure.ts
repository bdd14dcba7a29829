import { z } from 'zod';
import type { Failure } from '@/lib/evidence/facts';
import { canonicalIp } from '@/lib/net/range';
import { list } from '@/lib/util/words';

/** An error whose cause has already been named. */
export class SourceError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

/** What Node attaches to socket and TLS errors. */
const systemError = z.object({
  code: z.string().catch(''),
  message: z.string().catch(''),
  host: z.string().optional().catch(undefined),
  cert: z.object({ subjectaltname: z.string().optional() }).optional().catch(undefined),
});

type SystemError = z.infer<typeof systemError>;

function nameNotInCertificate(server: string, { host, cert }: SystemError): Failure {
  const entries = cert?.subjectaltname?.matchAll(/(?:DNS|IP Address):([^,]+)/g) ?? [];
  const names = [...entries].map(([, name = '']) => canonicalIp(name) ?? name);
  const held = names.length > 0 ? `It is valid for ${list(names, 8)}.` : 'It lists no names or addresses.';
  return {
    code: 'name-not-in-certificate',
    message: `The certificate of ${server} does not cover ${host ?? 'that address'}. ${held}`,
    hint: 'Connect by a name that the certificate holds, or reissue it with this one.',
    certificateNames: names,
  };
}

/** Each pattern is tried on the error's code and message; the first to match names the cause. */
const CAUSES: [RegExp, (server: string, error: SystemError) => Failure][] = [
  [
    /^(ENOTFOUND|EAI_\w+) /,
    (server) => ({
      code: 'dns',
      message: `The host name of ${server} does not resolve.`,
      hint: 'Check its spelling, and the DNS or /etc/hosts of the machine that runs Plumbline.',
    }),
  ],
  [
    /^(EHOSTUNREACH|ENETUNREACH|EHOSTDOWN|ENETDOWN|EADDRNOTAVAIL) /,
    (server) => ({
      code: 'no-route',
      message: `There is no route to ${server}.`,
      hint: 'The host may be off, a VPN may be down, or a firewall may be rejecting the port.',
    }),
  ],
  [
    /^ECONNREFUSED /,
    (server) => ({
      code: 'refused',
      message: `${server} refused the connection.`,
      hint: 'Nothing listens there: the server is stopped, or the address or port is wrong.',
    }),
  ],
  [/^ETIMEDOUT /, (server) => timedOut(server).failure],
  [/^ERR_TLS_CERT_ALTNAME_INVALID /, nameNotInCertificate],
  [
    /^CERT_HAS_EXPIRED /,
    (server) => ({
      code: 'server-certificate-expired',
      message: `The certificate of ${server}, or of its CA, has expired.`,
      hint: 'Renew it and restart the server; with kubeadm, run "kubeadm certs renew all".',
    }),
  ],
  [
    /^CERT_NOT_YET_VALID /,
    (server) => ({
      code: 'server-certificate-expired',
      message: `The certificate of ${server} is not valid yet.`,
      notYetValid: true,
      hint: 'Compare the clock of that host with this one.',
    }),
  ],
  [
    /^(\w*SELF_SIGNED_CERT\w*|UNABLE_TO_(GET_ISSUER|VERIFY)\w+|CERT_(SIGNATURE_FAILURE|UNTRUSTED)|INVALID_CA) /,
    (server) => ({
      code: 'wrong-ca',
      message: `The certificate of ${server} is not signed by the CA that Plumbline was given.`,
      hint: 'The CA belongs to another cluster or component, or the cluster was created again since.',
    }),
  ],
  [
    /wrong.version.number|packet.length.too.long|unknown.protocol/i,
    (server) => ({
      code: 'not-tls',
      message: `${server} answered without TLS.`,
      hint: 'Check the port, or use http:// if the server really has no TLS.',
    }),
  ],
  [
    /alert.certificate.expired/i,
    (server) => ({
      code: 'credential-expired',
      message: `${server} refused the client certificate because it has expired.`,
      hint: 'Renew the client certificate.',
    }),
  ],
  [
    /alert.(bad.certificate|certificate.(required|unknown|revoked)|unknown.ca|unsupported.certificate)/i,
    (server) => ({
      code: 'credential-refused',
      message: `${server} wants a client certificate signed by its own CA, and did not get one.`,
      hint: 'Give a client certificate and key that belong to this server.',
    }),
  ],
  [
    /^ERR_OSSL_/,
    (server, { message }) => ({
      code: 'configuration',
      message: `The client certificate or key for ${server} cannot be used (${message.split(':').at(-1)}).`,
      hint: 'Both must be PEM and belong together, and the key must have no passphrase.',
    }),
  ],
  [
    /^(ECONNRESET|EPIPE|ERR_STREAM_PREMATURE_CLOSE) /,
    (server) => ({
      code: 'reset',
      message: `${server} closed the connection before it had answered.`,
      hint: 'The server may be restarting, or a load balancer there may have no working backend.',
    }),
  ],
  [
    /^(HPE_|Z_|ERR_HTTP2_ERROR )/,
    (server) => ({
      code: 'malformed',
      message: `${server} answered with something other than the expected protocol.`,
      hint: 'Check the port: another service may be listening on it.',
    }),
  ],
];

export function timedOut(server: string): SourceError {
  return new SourceError({
    code: 'timeout',
    message: `${server} did not answer in time.`,
    hint: 'The host may be off or overloaded, or a firewall may be dropping the port.',
  });
}

/** Names what went wrong in contacting `server`, a URL without credentials. */
export function failureOf(error: unknown, server: string): Failure {
  if (error instanceof SourceError) return error.failure;
  // A name with several addresses fails with one error for each.
  if (error instanceof AggregateError) return failureOf(error.errors[0], server);
  const seen = systemError.safeParse(error).data ?? { code: '', message: String(error) };
  const cause = CAUSES.find(([pattern]) => pattern.test(`${seen.code} ${seen.message}`));
  if (cause) return cause[1](server, seen);
  return { code: 'other', message: `${server} could not be read: ${seen.message.trim()}.` };
}
