import { cookies, headers } from 'next/headers';
import { redirect } from 'next/navigation';
import { serverHandle } from '@/lib/server/handle';
import {
  isSession,
  localPath,
  newSession,
  REQUESTED_PATH,
  sameSecret,
  SESSION_SECONDS,
} from '@/lib/server/session';
import { hostOf } from '@/lib/net/scope';

/** Browsers share cookies between the ports of a host, and one host may run several dashboards. */
const cookieName = () => `plumbline_session_${serverHandle().site.port}`;

export async function bearerToken(): Promise<string | undefined> {
  return /^Bearer +(.+)$/i.exec((await headers()).get('authorization') ?? '')?.[1];
}

export async function isLoggedIn(): Promise<boolean> {
  // Headers first: reading them tells Next not to render the page at build time.
  const bearer = await bearerToken();
  const { token } = serverHandle();
  if (bearer && sameSecret(bearer, token)) return true;
  const session = (await cookies()).get(cookieName());
  return session !== undefined && isSession(session.value, token, new Date());
}

/** Every page calls this for itself: a layout does not run again for each request. */
export async function requireLogin(): Promise<void> {
  if (await isLoggedIn()) return;
  const wanted = localPath((await headers()).get(REQUESTED_PATH) ?? '/');
  redirect(wanted === '/' ? '/login' : `/login?next=${encodeURIComponent(wanted)}`);
}

/** Relative, because behind a proxy the request's own URL is not the browser's. */
const seeOther = (path: string) =>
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

/** Starts a session if the token is right, and sends the browser on to `next` or back to the form. */
export async function logIn(given: string, next: string): Promise<Response> {
  const { token } = serverHandle();
  const destination = localPath(next);
  if (!sameSecret(given.trim(), token)) {
    const retry = destination === '/' ? '' : `&next=${encodeURIComponent(destination)}`;
    return seeOther(`/login?error=1${retry}`);
  }
  (await cookies()).set(cookieName(), newSession(token, new Date()), {
    httpOnly: true,
    // A strict cookie would be withheld after a click on the link in another site's page.
    sameSite: 'lax',
    secure: await cameOverHttps(),
    maxAge: SESSION_SECONDS,
  });
  return seeOther(destination);
}

export async function logOut(): Promise<void> {
  (await cookies()).delete(cookieName());
}
