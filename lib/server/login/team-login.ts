import * as oidc from 'openid-client';
import { z } from 'zod';
import type { Attempt, User } from './session';
import type { OidcSettings } from '@/lib/config/team-settings';
import { causeOf } from '@/lib/server/errors';
import { log } from '@/lib/server/log';
import { request } from '@/lib/sources/http';
import { readNamedFile } from '@/lib/sources/local-file';

const LIMITS = { timeoutMs: 15_000, maxBytes: 2 ** 20 };

export type Failed = 'provider' | 'no-role';

const Groups = z.union([z.array(z.string()), z.string().transform((group) => [group])]).catch([]);
const Name = z.string().min(1).optional().catch(undefined);

/** Through the one client that refuses metadata addresses. */
const guardedFetch: oidc.CustomFetch = async (url, { method, headers, body }) => {
  const answer = await request(url, { ...LIMITS, method, headers, body: body?.toString() });
  const type = answer.headers['content-type'] ?? '';
  return new Response(answer.body, { status: answer.status, headers: { 'content-type': type } });
};

/** The authorisation code flow of OpenID Connect, with PKCE. */
export class TeamLogin {
  constructor(
    private readonly settings: OidcSettings,
    private readonly callbackUrl: string,
  ) {}

  begin(next: string): Promise<{ url: string; attempt: Attempt } | Failed> {
    return this.#withProvider(async (provider) => {
      const [state, nonce, verifier] = [
        oidc.randomState(),
        oidc.randomNonce(),
        oidc.randomPKCECodeVerifier(),
      ];
      const { href: url } = oidc.buildAuthorizationUrl(provider, {
        redirect_uri: this.callbackUrl,
        scope: this.settings.scopes.join(' '),
        state,
        nonce,
        code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
        code_challenge_method: 'S256',
      });
      return { url, attempt: { state, nonce, verifier, next } };
    });
  }

  /** `query` is that of the callback. */
  finish(query: string, { state, nonce, verifier }: Attempt): Promise<User | Failed> {
    return this.#withProvider(async (provider) => {
      const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
      const tokens = await oidc.authorizationCodeGrant(provider, new URL(this.callbackUrl + query), checks);
      const claims = tokens.claims();
      if (!claims) throw new Error('The provider sent no ID token');
      // Some providers give groups and names only at this endpoint.
      const asksMore = !(this.settings.groupsClaim in claims) && provider.serverMetadata().userinfo_endpoint;
      return this.#userOf({
        ...(asksMore && (await oidc.fetchUserInfo(provider, tokens.access_token, claims.sub))),
        ...claims,
      });
    });
  }

  #userOf(claims: Record<string, unknown> & { sub: string }): User | Failed {
    const { groupsClaim, operators, viewers } = this.settings;
    const groups = Groups.parse(claims[groupsClaim]);
    const email = claims.email_verified === false ? undefined : Name.parse(claims.email);
    const name = email ?? Name.parse(claims.preferred_username) ?? claims.sub;
    if (groups.some((group) => operators.includes(group))) return { name, role: 'operator' };
    if (groups.some((group) => viewers.includes(group))) return { name, role: 'viewer' };
    log.warn({ user: name, groups }, 'A login was refused: none of its groups has a role');
    return 'no-role';
  }

  /** The provider and the secret are read for each login, so either may be away at the start, or change. */
  async #withProvider<T>(work: (provider: oidc.Configuration) => Promise<T>): Promise<T | Failed> {
    const { issuer, clientId, clientSecretFile } = this.settings;
    try {
      const secret =
        clientSecretFile && String(await readNamedFile('client secret', clientSecretFile)).trim();
      const authentication = secret ? oidc.ClientSecretBasic(secret) : oidc.None();
      const execute = issuer.startsWith('http:') ? [oidc.allowInsecureRequests] : [];
      const options = { execute, [oidc.customFetch]: guardedFetch };
      return await work(await oidc.discovery(new URL(issuer), clientId, undefined, authentication, options));
    } catch (error) {
      const { cause, error: code } = error as { cause?: unknown; error?: unknown };
      const why = cause instanceof Error ? cause : error;
      log.warn({ issuer, code }, `A login through the provider failed: ${causeOf(why)}`);
      return 'provider';
    }
  }
}
