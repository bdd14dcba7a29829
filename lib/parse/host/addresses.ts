import type { InterfaceAddress } from '@/lib/evidence/facts';
import { canonicalCidr, canonicalIp, inAny, parseRange, toRange } from '@/lib/net/range';

const LINK_LOCAL = ['169.254.0.0/16', 'fe80::/10'].map(toRange);

/** Without the interface that may follow it, as in "127.0.0.53%lo". */
export const ipOf = (text = ''): string | undefined => canonicalIp(text.replace(/%.*/s, ''));

export const macOf = (text = ''): string | undefined =>
  /^[\da-f]{2}(:[\da-f]{2}){5}$/i.test(text) ? text.toLowerCase() : undefined;

export const isLinkLocal = (ip: string): boolean => inAny(LINK_LOCAL, ip);

/** A range, or an address as a range of one. */
export const rangeOf = (text: string): string | undefined =>
  canonicalCidr(text.includes('/') ? text : `${text}/${text.includes(':') ? 128 : 32}`);

/** The prefix length of a mask such as 255.255.240.0. */
export function maskLength(mask = ''): number | undefined {
  const bits = parseRange(mask)?.first.toString(2);
  return bits && /^1*0*$/.test(bits) ? bits.lastIndexOf('1') + 1 : undefined;
}

/** "10.0.0.5/24" as a list of one; none when it is link-local or no address. */
export function interfaceAddresses(text: string): InterfaceAddress[] {
  const ip = ipOf(text.split('/')[0]);
  const subnet = rangeOf(text);
  return ip && subnet && !isLinkLocal(ip) ? [{ ip, subnet }] : [];
}
