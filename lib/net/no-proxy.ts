import { canonicalIp, contains, parseRange } from './range';
import { isLoopbackHost } from './scope';

function entryCovers(entry: string, target: string): boolean {
  if (entry === '*') return true;
  const host = canonicalIp(entry) ?? entry.replace(/:\d+$/, '').replace(/^\[|\]$/g, '');
  const [listed, address] = [parseRange(host), parseRange(target)];
  if (listed || address) return Boolean(listed && address && contains(listed, address));
  const domain = host.replace(/^\*/, '');
  return domain.startsWith('.')
    ? target.endsWith(domain)
    : target === domain || target.endsWith(`.${domain}`);
}

/** As Go programs read NO_PROXY: "10.*" is no wildcard, and a range does not cover a name that resolves into it. */
export const bypassesProxy = (noProxy: string, target: string): boolean =>
  isLoopbackHost(target) ||
  noProxy
    .toLowerCase()
    .split(',')
    .some((entry) => entry.trim() !== '' && entryCovers(entry.trim(), target));
