import { readFile, writeFile } from 'node:fs/promises';
import http, { type IncomingMessage } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import path from 'node:path';
import { isMap, isSeq, parseDocument } from 'yaml';
import { z } from 'zod';
import type { Access } from './access';
import { EXPIRY_MARGIN_MS, tokenExpiry } from './expiry';
import { routeTo } from './route';
import { jsonText, maybe } from '@/lib/parse/kubernetes/values';
import { decodeText } from '@/lib/parse/text';
import { failureOf, SourceError, timedOut } from '@/lib/sources/failure';
import { readCapped } from '@/lib/sources/http';
import { guardFor } from '@/lib/sources/http-guard';
import { readNamedFile } from '@/lib/sources/local-file';

type User = Access['user'];
type OidcConfig = Record<string, string>;

const MAX_ANSWER_BYTES = 2 ** 20;

const discovery = jsonText.pipe(z.object({ token_endpoint: z.url({ protocol: /^https?$/ }) }));
const grant = jsonText.pipe(z.object({ id_token: z.string(), refresh_token: maybe(z.string()) }));

type Grant = z.infer<typeof grant>;

const isFresh = (token: string | undefined): token is string =>
  Number(tokenExpiry(token)) > Date.now() + EXPIRY_MARGIN_MS;

const notRenewed = (cause: string) =>
  new SourceError({
    code: 'credential-expired',
    message: `The kubeconfig's OIDC token has expired, and was not renewed. ${cause}`,
    hint: 'Log in to your identity provider again, and put the new tokens in the kubeconfig.',
  });

/** A GET, or a POST of `form`. */
async function ask<T>(
  url: URL,
  schema: z.ZodType<T>,
  options: RequestOptions,
  form?: URLSearchParams,
): Promise<T> {
  const route = await routeTo(url);
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const sent = { ...options, ...guardFor(url), agent: route.agent, method: form ? 'POST' : 'GET' };
      const outgoing = (url.protocol === 'http:' ? http : https)
        .request(url, sent, resolve)
        .on('error', reject);
      if (form) outgoing.setHeader('content-type', 'application/x-www-form-urlencoded');
      outgoing.end(form?.toString());
    });
    const { data } = schema.safeParse((await readCapped(response, MAX_ANSWER_BYTES, url.origin)).toString());
    if (data) return data;
    const message = `${url.origin} gave no token (HTTP ${response.statusCode}).`;
    throw new SourceError({ code: 'credential-refused', message });
  } catch (error) {
    throw options.signal?.aborted ? timedOut(url.origin) : new SourceError(failureOf(error, url.origin));
  } finally {
    route.close();
  }
}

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
  const options = { ca: await issuerCa(config, user), signal: AbortSignal.timeout(timeoutMs) };
  const wellKnown = new URL(`${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`);
  const { token_endpoint: endpoint } = await ask(wellKnown, discovery, options);
  const form = new URLSearchParams({ grant_type: 'refresh_token', refresh_token: refreshToken });
  if (!secret) form.set('client_id', id);
  const auth = secret ? `${encodeURIComponent(id)}:${encodeURIComponent(secret)}` : undefined;
  return ask(new URL(endpoint), grant, { ...options, auth }, form);
}

/** An issuer that hands out a new refresh token voids the old one, which kubectl would go on using. */
async function saveTokens({ file = '', name }: User, tokens: Grant): Promise<void> {
  const document = parseDocument(decodeText(await readFile(file)), { uniqueKeys: false });
  const users = document.get('users');
  const entry = isSeq(users)
    ? users.items.find((item) => isMap(item) && item.get('name') === name)
    : undefined;
  if (!isMap(entry)) return;
  entry.setIn(['user', 'auth-provider', 'config', 'id-token'], tokens.id_token);
  entry.setIn(['user', 'auth-provider', 'config', 'refresh-token'], tokens.refresh_token);
  await writeFile(file, document.toString({ lineWidth: 0 }));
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
    const { id_token, refresh_token = used } = await refresh(config, user, used, timeoutMs);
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
    throw notRenewed(failureOf(error, 'The issuer').message);
  }
}
