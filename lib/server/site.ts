import type { ApiError } from './api-types';
import { canonicalIp } from '@/lib/net/range';
import { hostOf, isLoopbackHost } from '@/lib/net/scope';
import type { Site } from '@/lib/net/site';

const SERVICE_NAME = /\.svc(\.cluster\.local)?$/;

/** Another site can point its own name at this server, but not an IP address or a Service's name. Tunnels change the port. */
function answersTo(site: Site, hostHeader: string): boolean {
  const host = hostOf(hostHeader);
  if (!host) return false;
  if (isLoopbackHost(host) || host === site.host) return true;
  if (site.publicUrl && host === hostOf(site.publicUrl)) return true;
  return !isLoopbackHost(site.host) && (canonicalIp(host) !== undefined || SERVICE_NAME.test(host));
}

/** Why a request is not meant for this site, or comes from another's page. Undefined when it is in order. */
export function whyForeign(
  site: Site,
  { host = '', origin }: { host?: string; origin?: string },
): ApiError['error'] | undefined {
  if (!answersTo(site, host)) {
    const message = `Plumbline does not answer to "${host}". To use that name, start it with --public-url.`;
    return { code: 'unknown-host', message };
  }
  if (origin !== undefined && origin !== site.publicUrl && URL.parse(origin)?.host !== host) {
    const message = `Requests from ${origin} are refused. If that is this dashboard, start it with --public-url.`;
    return { code: 'foreign-origin', message };
  }
  return undefined;
}
