import type { OutgoingHttpHeaders } from 'node:http';
import { urlToHttpOptions } from 'node:url';
import type { Access } from './access';
import type { TlsOptions } from './client-node';
import { execCredentialOf } from './exec-plugin';
import { certificateDates, tokenExpiry } from './expiry';
import { misconfigured } from './kubeconfig';
import type { Failure } from '@/lib/evidence/facts';
import { decodeText } from '@/lib/parse/text';
import { readNamedFile } from '@/lib/sources/local-file';

export interface Credentials {
  options: TlsOptions;
  /** Why the server may have answered 401. It never says so itself. */
  explainRefusal(server: string): Failure;
  /** Drops a refused credential. True if it came from an earlier read, so that a new one is worth a try. */
  discard(): boolean;
}

interface Identity {
  options: TlsOptions;
  token?: string;
  discard?: () => boolean;
}

const pemsOf = ({ cluster, user }: Access) =>
  [
    { option: 'ca', role: 'CA certificate', data: cluster.caData, file: cluster.caFile },
    { option: 'cert', role: 'client certificate', data: user.certData, file: user.certFile },
    { option: 'key', role: 'client key', data: user.keyData, file: user.keyFile },
  ] as const;

/** The library's errors do not say which file was wanted for what, and it takes any bytes for a certificate. */
async function optionsOf(access: Access): Promise<TlsOptions> {
  const { requestOptionsOf } = await import('./client-node');
  const options = await requestOptionsOf(access.cluster, access.user).catch(async (error: unknown) => {
    for (const { role, data, file } of pemsOf(access)) if (file && !data) await readNamedFile(role, file);
    throw error;
  });
  for (const { option, role, data, file } of pemsOf(access)) {
    if (options[option]?.includes('-----BEGIN ') !== false) continue;
    throw data
      ? misconfigured(
          `The ${role} in the kubeconfig is not base64 of a PEM file.`,
          '"kubectl config view" leaves these out unless it is given --raw.',
        )
      : misconfigured(`The ${role} ${file} is not a PEM file.`);
  }
  if (options.cert && !options.key)
    throw misconfigured('The kubeconfig has a client certificate, and no key for it.');
  return options;
}

async function tokenOf(user: Access['user'], timeoutMs: number): Promise<string | undefined> {
  if (user.tokenFile) return decodeText(await readNamedFile('token file', user.tokenFile)).trim();
  const provider = user.authProvider;
  if (user.token || !provider) return user.token;
  if (provider.name === 'oidc') return (await import('./oidc')).oidcToken(provider.config, user, timeoutMs);
  throw misconfigured(
    `The kubeconfig uses the auth provider "${provider.name}", which kubectl dropped in 1.26.`,
    "Use the provider's credential plugin, such as gke-gcloud-auth-plugin or kubelogin.",
  );
}

async function identityOf({ cluster, user }: Access, timeoutMs: number): Promise<Identity> {
  const token = await tokenOf(user, timeoutMs);
  const options = await optionsOf({ cluster, user: { ...user, token } });
  // As in kubectl, any other credential takes the place of the plugin.
  if (!user.exec || options.cert || token || user.username) return { options, token };
  const issued = await execCredentialOf(user.exec, cluster, options.ca, timeoutMs);
  const bytesOf = (pem: string | undefined) => (pem ? Buffer.from(pem) : undefined);
  const issuedToken = issued.token?.trim();
  return {
    options: {
      ...(await optionsOf({ cluster, user: { ...user, token: issuedToken } })),
      cert: bytesOf(issued.clientCertificateData),
      key: bytesOf(issued.clientKeyData),
    },
    token: issuedToken,
    discard() {
      issued.forget();
      return issued.reused;
    },
  };
}

/** Like kubectl, send none of the user's credentials without TLS. */
async function plainIdentityOf({ cluster: { name, server }, user }: Access): Promise<Identity> {
  const { headers } = await optionsOf({
    // The library refuses an http server otherwise.
    cluster: { name, server, skipTLSVerify: true, extensions: [] },
    user: { name: user.name, impersonateUser: user.impersonateUser },
  });
  return { options: { headers } };
}

function refusalOf({ options: { cert }, token }: Identity, server: string): Failure {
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

/** The library sends only the user's name. */
function impersonationHeaders(user: Access['user']): OutgoingHttpHeaders {
  const extras = Object.entries(user['as-user-extra'] ?? {});
  return {
    ...(user['as-uid'] && { 'Impersonate-Uid': user['as-uid'] }),
    ...(!!user['as-groups']?.length && { 'Impersonate-Group': user['as-groups'] }),
    ...Object.fromEntries(
      extras.map(([key, values]) => [`Impersonate-Extra-${encodeURIComponent(key)}`, values]),
    ),
  };
}

export async function credentialsOf(access: Access, timeoutMs: number): Promise<Credentials> {
  const { auth, protocol } = urlToHttpOptions(new URL(access.cluster.server));
  const identity = await (protocol === 'http:' ? plainIdentityOf(access) : identityOf(access, timeoutMs));
  const headers = { ...identity.options.headers, ...impersonationHeaders(access.user) };
  return {
    options: { auth, ...identity.options, headers },
    explainRefusal: (server) => refusalOf(identity, server),
    discard: identity.discard ?? (() => false),
  };
}
