import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import { z } from 'zod';

/** Groups are read at the login, so a team member's session is short. */
export const SESSION_SECONDS = { token: 30 * 24 * 3600, team: 12 * 3600 };

export const User = z.object({ name: z.string(), role: z.enum(['viewer', 'operator']) });
export type User = z.infer<typeof User>;

export const TOKEN_USER: User = { name: 'the login token', role: 'operator' };

/** What the browser keeps, sealed, while it is at the team's provider. */
export const Attempt = z.object({
  state: z.string(),
  nonce: z.string(),
  verifier: z.string(),
  next: z.string(),
});
export type Attempt = z.infer<typeof Attempt>;

const sha256 = (text: string) => createHash('sha256').update(text).digest();

/** Takes the same time wherever the two differ. */
export const sameSecret = (given: string, secret: string): boolean =>
  timingSafeEqual(sha256(given), sha256(secret));

interface Sealing {
  /** A value that was sealed for one purpose serves no other. */
  purpose: string;
  token: string;
  now: Date;
}

const signed = (content: string, { purpose, token }: Sealing) =>
  `${content}.${createHmac('sha256', token).update(`${purpose} ${content}`).digest('base64url')}`;

/** A cookie's value. It does not reveal the token, and a new token ends it. */
export function seal(value: object, seconds: number, how: Sealing): string {
  const encoded = Buffer.from(JSON.stringify(value)).toString('base64url');
  return signed(`${how.now.getTime() + seconds * 1000}.${encoded}`, how);
}

export function unseal(cookie: string, how: Sealing): unknown {
  const [expires = '', encoded = ''] = cookie.split('.');
  const isGood =
    Number(expires) > how.now.getTime() && sameSecret(cookie, signed(`${expires}.${encoded}`, how));
  return isGood ? JSON.parse(Buffer.from(encoded, 'base64url').toString()) : undefined;
}

/** `next` if it is a path on this site, else the first page. */
export function localPath(next: string): string {
  const here = 'http://here.invalid';
  const url = next.startsWith('/') ? URL.parse(next, here) : null;
  // "/.//host" resolves to the path "//host", which a browser would read as another site.
  const isLocal = url?.origin === here && !url.pathname.startsWith('//');
  return isLocal ? url.pathname + url.search + url.hash : '/';
}

/** A page is not told its own URL, and needs it to come back there after the login. */
export const REQUESTED_PATH = 'x-plumbline-path';

/** Nor is a route told the address that a request came from. */
export const CLIENT_ADDRESS = 'x-plumbline-client';
