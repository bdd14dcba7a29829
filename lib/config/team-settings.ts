/** The settings that only `serve` uses: team login and the webhook. */
import { z } from 'zod';
import { name, oneOrMore, section } from './schema-parts';
import { isLoopbackHost } from '@/lib/net/scope';
import { maybe } from '@/lib/parse/kubernetes/values';

type FileSetting = z.ZodType<string | undefined>;

export const webUrl = z.url({ protocol: /^https?$/, error: 'give an http or https URL', abort: true });

const issuer = webUrl.refine((given) => {
  const { protocol, hostname } = new URL(given);
  return protocol === 'https:' || isLoopbackHost(hostname);
}, 'give an https URL');

const groups = maybe(oneOrMore(name)).transform((names) => names ?? []);

export const oidcWith = (file: FileSetting) =>
  section({
    issuer,
    clientId: name,
    clientSecretFile: file,
    scopes: maybe(oneOrMore(name)).transform((scopes) => [
      ...new Set(['openid', ...(scopes ?? ['email', 'profile'])]),
    ]),
    groupsClaim: maybe(name).transform((claim) => claim ?? 'groups'),
    operators: groups,
    viewers: groups,
  }).refine(
    ({ operators, viewers }) => operators.length + viewers.length > 0,
    'name a group under operators or viewers',
  );

export const webhookWith = (file: FileSetting) =>
  section({ url: maybe(webUrl), urlFile: file }).refine(
    ({ url, urlFile }) => !url !== !urlFile,
    'give either url or urlFile',
  );

export type OidcSettings = z.infer<ReturnType<typeof oidcWith>>;
export type WebhookSettings = z.infer<ReturnType<typeof webhookWith>>;
