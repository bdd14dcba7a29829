import { createHash, timingSafeEqual } from 'node:crypto';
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
