import type { OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
import { urlToHttpOptions } from 'node:url';
import type { Access } from './access';
import { execCredentialOf } from './exec-plugin';
import { certificateDates, tokenExpiry } from './expiry';
import { misconfigured } from './kubeconfig';
import type { Failure } from '@/lib/evidence/facts';
import { decodeText } from '@/lib/parse/text';
import { readNamedFile } from '@/lib/sources/local-file';

export interface Credentials {
  options: Pick<
    RequestOptions,
    'ca' | 'cert' | 'key' | 'servername' | 'rejectUnauthorized' | 'auth' | 'headers'
  >;
  /** Why the server may have answered 401. It never says so itself. */
  explainRefusal(server: string): Failure;
  /** Drops a refused credential. True if it came from an earlier read, so that a new one is worth a try. */
  discard(): boolean;
}

interface Identity {
  cert?: Buffer;
  key?: Buffer;
  token?: string;
  discard?: () => boolean;
}

async function pemOf(role: string, data: string | undefined, file: string | undefined) {
  const pem = data ? Buffer.from(data, 'base64') : file ? await readNamedFile(role, file) : undefined;
  if (!pem || pem.includes('-----BEGIN ')) return pem;
  throw data
    ? misconfigured(
        `The ${role} in the kubeconfig is not base64 of a PEM file.`,
        '"kubectl config view" leaves these out unless it is given --raw.',
      )
    : misconfigured(`The ${role} ${file} is not a PEM file.`);
}

async function tokenOf(user: Access['user'], timeoutMs: number): Promise<string | undefined> {
  if (user.tokenFile) return decodeText(await readNamedFile('token file', user.tokenFile)).trim();
  const provider = user['auth-provider'];
  if (user.token || !provider) return user.token;
  if (provider.name === 'oidc') return (await import('./oidc')).oidcToken(provider.config, user, timeoutMs);
  throw misconfigured(
    `The kubeconfig uses the auth provider "${provider.name}", which kubectl dropped in 1.26.`,
    "Use the provider's credential plugin, such as gke-gcloud-auth-plugin or kubelogin.",
  );
}

async function identityOf(
  { cluster, user }: Access,
  ca: Buffer | undefined,
  timeoutMs: number,
): Promise<Identity> {
  const cert = await pemOf('client certificate', user['client-certificate-data'], user['client-certificate']);
  const key = await pemOf('client key', user['client-key-data'], user['client-key']);
  if (cert && !key) throw misconfigured('The kubeconfig has a client certificate, and no key for it.');
  const token = await tokenOf(user, timeoutMs);
  // As in kubectl, any other credential takes the place of the plugin.
  if (!user.exec || cert || token || user.username) return { cert, key, token };
  const issued = await execCredentialOf(user.exec, cluster, ca, timeoutMs);
  const bytesOf = (pem: string | undefined) => (pem ? Buffer.from(pem) : undefined);
  return {
    cert: bytesOf(issued.clientCertificateData),
    key: bytesOf(issued.clientKeyData),
    token: issued.token?.trim(),
    discard() {
      issued.forget();
      return issued.reused;
    },
  };
}

function refusalOf({ cert, token }: Identity, server: string): Failure {
  const now = new Date();
  const [dates, tokenEnd] = [certificateDates(cert), tokenExpiry(token)];
  if (dates && dates.to < now) {
    return {
      code: 'credential-expired',
      message: `The client certificate for ${server} expired on ${dates.to.toISOString()}.`,
      hint: 'With kubeadm, run "kubeadm certs renew admin.conf" on a master, and copy /etc/kubernetes/admin.conf again.',
    };
  }
  if (tokenEnd && tokenEnd < now) {
    const message = `The token for ${server} expired on ${tokenEnd.toISOString()}.`;
    return { code: 'credential-expired', message, hint: 'Get a new token, and put it in the kubeconfig.' };
  }
  const offered = cert
    ? 'the client certificate'
    : token
      ? 'the token'
      : 'a request without a certificate or token';
  return {
    code: 'credential-refused',
    message: `${server} refused ${offered} (HTTP 401).`,
    hint:
      dates && dates.from > now
        ? `The certificate is valid only from ${dates.from.toISOString()}: compare the hosts' clocks.`
        : 'The credential may have been revoked, or belong to another cluster or to an earlier install of this one.',
  };
}

function impersonationHeaders(user: Access['user']): OutgoingHttpHeaders {
  const extras = Object.entries(user['as-user-extra'] ?? {});
  return {
    ...(user.as && { 'Impersonate-User': user.as }),
    ...(user['as-uid'] && { 'Impersonate-Uid': user['as-uid'] }),
    ...(user['as-groups'].length > 0 && { 'Impersonate-Group': user['as-groups'] }),
    ...Object.fromEntries(
      extras.map(([key, values]) => [`Impersonate-Extra-${encodeURIComponent(key)}`, values]),
    ),
  };
}

function requestOptions(
  { cluster, user }: Access,
  ca: Buffer | undefined,
  { cert, key, token }: Identity,
): RequestOptions {
  const { username, password = '' } = user;
  const servername = cluster['tls-server-name'];
  return {
    ca,
    cert,
    key,
    ...(cluster['insecure-skip-tls-verify'] && { rejectUnauthorized: false }),
    ...(servername && { servername }),
    ...(username && { auth: `${username}:${password}` }),
    headers: { ...impersonationHeaders(user), ...(token && { Authorization: `Bearer ${token}` }) },
  };
}

export async function credentialsOf(access: Access, timeoutMs: number): Promise<Credentials> {
  const { cluster, user } = access;
  const { auth } = urlToHttpOptions(cluster.server);
  // Like kubectl, send none of the user's credentials without TLS.
  if (cluster.server.protocol === 'http:') {
    const options = { auth, headers: impersonationHeaders(user) };
    return { options, explainRefusal: (server) => refusalOf({}, server), discard: () => false };
  }
  const ca = await pemOf(
    'CA certificate',
    cluster['certificate-authority-data'],
    cluster['certificate-authority'],
  );
  const identity = await identityOf(access, ca, timeoutMs);
  return {
    options: { auth, ...requestOptions(access, ca, identity) },
    explainRefusal: (server) => refusalOf(identity, server),
    discard: identity.discard ?? (() => false),
  };
}
