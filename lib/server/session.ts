import { createHash, createHmac, timingSafeEqual } from 'node:crypto';

export const SESSION_SECONDS = 30 * 24 * 3600;

const sha256 = (text: string) => createHash('sha256').update(text).digest();

/** Takes the same time wherever the two differ. */
export const sameSecret = (given: string, secret: string): boolean =>
  timingSafeEqual(sha256(given), sha256(secret));

const signed = (token: string, expires: number) =>
  `${expires}.${createHmac('sha256', token).update(`session until ${expires}`).digest('base64url')}`;

/** A cookie's value. It does not reveal the token, and a new token ends it. */
export const newSession = (token: string, now: Date): string =>
  signed(token, now.getTime() + SESSION_SECONDS * 1000);

export function isSession(value: string, token: string, now: Date): boolean {
  const expires = Number.parseInt(value, 10);
  return expires > now.getTime() && sameSecret(value, signed(token, expires));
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
