import dns from 'node:dns';
import type { LookupFunction } from 'node:net';
import { SourceError } from './failure';
import { canonicalIp } from '@/lib/net/range';
import { hostOf, isMetadataAddress } from '@/lib/net/scope';

/** The refusal for a host that is, or resolves to, a link-local or cloud metadata address. */
export function refusalOf(host: string, addresses: readonly string[]): SourceError | undefined {
  const barred = addresses.map(canonicalIp).find((ip) => ip && isMetadataAddress(ip));
  if (!barred) return undefined;
  const what = barred === host ? `${host} is` : `${host} resolves to ${barred}, which is`;
  return new SourceError({
    code: 'configuration',
    message: `${what} a link-local or cloud metadata address. Plumbline never contacts those.`,
    hint: "Use the server's address on the cluster's own network.",
  });
}

const guardedLookup: LookupFunction = (host, options, done) => {
  dns.lookup(host, options, (error, found, family) => {
    if (error) return done(error, found, family);
    const addresses = typeof found === 'string' ? [found] : found.map(({ address }) => address);
    done(refusalOf(host, addresses) ?? null, found, family);
  });
};

/**
 * Connection options that keep a socket to `url` off metadata addresses. Node skips `lookup` for a
 * literal address, so that case throws here.
 */
export function guardFor(url: URL): { lookup: LookupFunction } {
  const host = hostOf(url.href) ?? '';
  const refusal = refusalOf(host, [host]);
  if (refusal) throw refusal;
  return { lookup: guardedLookup };
}
