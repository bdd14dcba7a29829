import { readFile } from 'node:fs/promises';
import path from 'node:path';
import * as oidc from 'openid-client';
import { lock } from 'proper-lockfile';
import { isMap, isSeq, parseDocument } from 'yaml';
import type { Access } from './access';
import { EXPIRY_MARGIN_MS, tokenExpiry } from './expiry';
import { routeTo } from './route';
import { decodeText } from '@/lib/parse/text';
import { failureOf, SourceError } from '@/lib/sources/failure';
import { request, type HttpOptions } from '@/lib/sources/http';
import { readNamedFile } from '@/lib/sources/local-file';
import { rewriteWhole } from '@/lib/sources/whole-file';

type User = Access['user'];
type OidcConfig = Record<string, string>;

const MAX_ANSWER_BYTES = 2 ** 20;

/** kubectl holds its lock only while it writes. */
const LOCK_RETRIES = { retries: 20, minTimeout: 20, maxTimeout: 200 };

interface Grant {
  id_token: string;
  refresh_token: string;
}

const isFresh = (token: string | undefined): token is string =>
  Number(tokenExpiry(token)) > Date.now() + EXPIRY_MARGIN_MS;

const notRenewed = (cause: string) =>
  new SourceError({
    code: 'credential-expired',
    message: `The kubeconfig's OIDC token has expired, and was not renewed. ${cause}`,
    hint: 'Log in to your identity provider again, and put the new tokens in the kubeconfig.',
  });

/** Through the proxy, with the issuer's CA, and never to a metadata address. */
function fetchWith(options: Pick<HttpOptions, 'ca'>, endsAt: number): oidc.CustomFetch {
  return async (url, { method, headers, body }) => {
    const route = await routeTo(new URL(url));
    try {
      const limits = { timeoutMs: Math.max(endsAt - Date.now(), 1), maxBytes: MAX_ANSWER_BYTES };
      const sent = { ...options, ...limits, agent: route.agent, method, headers, body: body?.toString() };
      const { status, body: answer } = await request(url, sent);
      if (status === 200) return new Response(answer, { headers: { 'content-type': 'application/json' } });
      const message = `${new URL(url).origin} gave no token (HTTP ${status}).`;
      throw new SourceError({ code: 'credential-refused', message });
    } finally {
      route.close();
    }
  };
}

/** openid-client's own also escapes "-" and "_", which kubectl leaves alone and some issuers do not decode. */
const basicAuth =
  (id: string, secret: string): oidc.ClientAuth =>
  (_issuer, _client, _body, headers) =>
    headers.set('authorization', `Basic ${btoa(`${encodeURIComponent(id)}:${encodeURIComponent(secret)}`)}`);

async function issuerCa(config: OidcConfig, { file = '' }: User): Promise<Buffer | undefined> {
  const { 'idp-certificate-authority-data': data, 'idp-certificate-authority': caFile } = config;
  if (data) return Buffer.from(data, 'base64');
  return caFile ? readNamedFile("issuer's CA", path.resolve(path.dirname(file), caFile)) : undefined;
}

async function refresh(
  config: OidcConfig,
  user: User,
  refreshToken: string,
  timeoutMs: number,
): Promise<Grant> {
  const { 'idp-issuer-url': issuer = '', 'client-id': id = '', 'client-secret': secret } = config;
  // Given the document's own URL, openid-client lets the issuer spell its name otherwise, as kubectl does.
  const url = new URL(`${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`);
  const authentication = secret ? basicAuth(id, secret) : oidc.None();
  const provider = await oidc.discovery(url, id, undefined, authentication, {
    execute: url.protocol === 'http:' ? [oidc.allowInsecureRequests] : [],
    [oidc.customFetch]: fetchWith({ ca: await issuerCa(config, user) }, Date.now() + timeoutMs),
  });
  const { id_token, refresh_token = refreshToken } = await oidc.refreshTokenGrant(provider, refreshToken);
  if (id_token) return { id_token, refresh_token };
  throw new SourceError({ code: 'credential-refused', message: `${url.origin} gave no ID token.` });
}

/** The file is read anew, since kubectl may have changed it meanwhile. */
async function writeTokens({ file = '', name }: User, tokens: Grant): Promise<void> {
  const document = parseDocument(decodeText(await readFile(file)), { uniqueKeys: false });
  const users = document.get('users');
  const entry = isSeq(users)
    ? users.items.find((item) => isMap(item) && item.get('name') === name)
    : undefined;
  if (!isMap(entry)) return;
  entry.setIn(['user', 'auth-provider', 'config', 'id-token'], tokens.id_token);
  entry.setIn(['user', 'auth-provider', 'config', 'refresh-token'], tokens.refresh_token);
  rewriteWhole(file, document.toString({ lineWidth: 0 }));
}

/** An issuer that hands out a new refresh token voids the old one, which kubectl would go on using. */
async function saveTokens(user: User, tokens: Grant): Promise<void> {
  // kubectl's lock is FILE.lock too, by the name that it was given, so a symlink is not followed.
  const release = await lock(user.file ?? '', { realpath: false, retries: LOCK_RETRIES, onCompromised() {} });
  await writeTokens(user, tokens).finally(release);
}

/** By the refresh token that is in the kubeconfig. Each renewal waits for the one before, and builds on it. */
const renewals = new Map<string, Promise<Grant | undefined>>();

export async function oidcToken(
  config: OidcConfig,
  user: User,
  timeoutMs: number,
): Promise<string | undefined> {
  const { 'id-token': saved, 'refresh-token': savedRefresh } = config;
  if (!savedRefresh || isFresh(saved)) return saved;
  const earlier = renewals.get(savedRefresh) ?? Promise.resolve(undefined);
  const renewal = earlier.then(async (last) => {
    if (last && isFresh(last.id_token)) return last;
    const used = last?.refresh_token ?? savedRefresh;
    const { id_token, refresh_token } = await refresh(config, user, used, timeoutMs);
    // A read-only kubeconfig still works: the new tokens stay in memory.
    if (refresh_token !== used) await saveTokens(user, { id_token, refresh_token }).catch(() => {});
    return { id_token, refresh_token };
  });
  renewals.set(
    savedRefresh,
    renewal.catch(() => earlier),
  );
  try {
    return (await renewal).id_token;
  } catch (error) {
    const cause = error instanceof oidc.ClientError && error.cause instanceof Error ? error.cause : error;
    throw notRenewed(failureOf(cause, 'The issuer').message);
  }
}
