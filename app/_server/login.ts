import { cookies, headers } from 'next/headers';
import { redirect } from 'next/navigation';
import { hostOf } from '@/lib/net/scope';
import { serverHandle } from '@/lib/server/handle';
import {
  CLIENT_ADDRESS,
  localPath,
  REQUESTED_PATH,
  sameSecret,
  SESSION_SECONDS,
  TOKEN_USER,
  User,
} from '@/lib/server/login/session';

export type LoginFailure = 'token' | 'too-many' | 'provider' | 'no-role' | 'expired';

/** Browsers share cookies between the ports of a host, and one host may run several dashboards. */
const cookieName = (purpose: string) => `plumbline_${purpose}_${serverHandle().site.port}`;

export async function bearerToken(): Promise<string | undefined> {
  return /^Bearer +(.+)$/i.exec((await headers()).get('authorization') ?? '')?.[1];
}

/** Every comparison with a token that a person may have chosen goes through here, so that guesses are counted. */
export async function checkToken(
  given: string,
  ...right: (string | undefined)[]
): Promise<'right' | 'token' | 'too-many'> {
  const address = (await headers()).get(CLIENT_ADDRESS) ?? '';
  const { guesses, log } = serverHandle();
  if (guesses.areTooManyFrom(address)) return 'too-many';
  if (right.some((token) => token && sameSecret(given, token))) return 'right';
  guesses.noteWrong(address, given);
  if (guesses.areTooManyFrom(address)) log.warn({ address }, 'Too many wrong tokens: this address must wait');
  return 'token';
}

export async function sealedCookie(purpose: string): Promise<unknown> {
  const cookie = (await cookies()).get(cookieName(purpose));
  return cookie && serverHandle().sessions.unseal(purpose, cookie.value);
}

export const sessionUser = async (): Promise<User | undefined> =>
  User.safeParse(await sealedCookie('session')).data;

export async function currentUser(): Promise<User | 'too-many' | undefined> {
  // Headers first: reading them tells Next not to render the page at build time.
  const bearer = await bearerToken();
  const verdict = bearer && (await checkToken(bearer, serverHandle().token));
  if (verdict === 'right') return TOKEN_USER;
  return (await sessionUser()) ?? (verdict === 'too-many' ? verdict : undefined);
}

/** Every page calls this for itself: a layout does not run again for each request. */
export async function requireLogin(): Promise<User> {
  const user = await currentUser();
  if (typeof user === 'object') return user;
  const wanted = localPath((await headers()).get(REQUESTED_PATH) ?? '/');
  redirect(wanted === '/' ? '/login' : `/login?next=${encodeURIComponent(wanted)}`);
}

/** Relative, because behind a proxy the request's own URL is not the browser's. */
export const seeOther = (path: string) =>
  new Response(null, { status: 303, headers: { Location: path, 'Cache-Control': 'no-store' } });

async function cameOverHttps(): Promise<boolean> {
  const { publicUrl } = serverHandle().site;
  if (!publicUrl?.startsWith('https:')) return false;
  const request = await headers();
  // Next fills in X-Forwarded-Host from Host when no proxy has set it.
  return (
    hostOf(request.get('x-forwarded-host') ?? '') === hostOf(publicUrl) || request.get('origin') === publicUrl
  );
}

export async function setSealedCookie(purpose: string, value: object, seconds: number): Promise<void> {
  const sealed = await serverHandle().sessions.seal(purpose, value, seconds);
  (await cookies()).set(cookieName(purpose), sealed, {
    httpOnly: true,
    // A strict cookie would be withheld after a click on the link in another site's page.
    sameSite: 'lax',
    secure: await cameOverHttps(),
    maxAge: seconds,
  });
}

export async function dropCookie(purpose: string): Promise<void> {
  (await cookies()).delete(cookieName(purpose));
}

/** A copy of the cookie is then worth nothing. */
export async function endSession(): Promise<void> {
  const cookie = (await cookies()).get(cookieName('session'));
  if (cookie) await serverHandle().sessions.end('session', cookie.value);
}

export function backToForm(failure: LoginFailure, next: string): Response {
  const destination = localPath(next);
  const retry = destination === '/' ? '' : `&next=${encodeURIComponent(destination)}`;
  return seeOther(`/login?error=${failure === 'token' ? 1 : failure}${retry}`);
}

export async function startSession(user: User, seconds: number, next: string): Promise<Response> {
  // The browser is about to forget its old session, and could never log out of it.
  await Promise.allSettled([endSession()]);
  await setSealedCookie('session', user, seconds);
  serverHandle().log.info({ user: user.name, role: user.role }, 'Logged in');
  return seeOther(localPath(next));
}

/** Starts a session if the token is right, and sends the browser on to `next` or back to the form. */
export async function logIn(given: string, next: string): Promise<Response> {
  const verdict = await checkToken(given.trim(), serverHandle().token);
  return verdict === 'right'
    ? startSession(TOKEN_USER, SESSION_SECONDS.token, next)
    : backToForm(verdict, next);
}
