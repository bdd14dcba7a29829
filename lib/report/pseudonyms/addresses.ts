import { canonicalIp, formatAddress, formatRange, parseRange, toRange, type Family } from '@/lib/net/range';
import { isPublic, NOT_PUBLIC } from '@/lib/net/scope';
import type { Keyed } from './keyed';

/** These keep their meaning too: "any address", multicast, and IPv6's unassigned space. */
const RESERVED = ['0.0.0.0/8', '224.0.0.0/4', '::/3', 'ff00::/8'].map(toRange);
const FIXED = [...NOT_PUBLIC, ...RESERVED];

const IPV4 = String.raw`(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)`;
const IPV6 = String.raw`(?<![\w:])[23][\da-f]{3}:[\da-f:]{1,34}(?<!\w:)`;
const ADDRESS = new RegExp(`(${IPV4}|${IPV6})(/\\d{1,3}\\b)?`, 'gi');

/**
 * Each bit is flipped or kept by a keyed choice that depends only on the bits before it, so two addresses share
 * exactly as long a prefix as before, and every containment holds. A bit on the way to a private range is never
 * flipped, so public stays public. The first free bit always is, so no address stays itself.
 */
function scramble(family: Family, value: bigint, keyed: Keyed): bigint {
  const width = family === 4 ? 32 : 128;
  const fixed = FIXED.filter((range) => range.family === family);
  let result = 0n;
  let isFirstFree = true;
  for (let length = 0; length < width; length++) {
    const rest = BigInt(width - length);
    const prefix = value >> rest;
    const isFree = !fixed.some(({ first, bits }) =>
      length <= bits
        ? first >> rest === prefix
        : first >> BigInt(width - bits) === value >> BigInt(width - bits),
    );
    const flip = isFree && (isFirstFree || keyed(`${family}/${length}/${prefix}`) < '8');
    if (isFree) isFirstFree = false;
    result = (result << 1n) | (((value >> (rest - 1n)) & 1n) ^ BigInt(flip));
  }
  return result;
}

/** Gives a function that replaces the public addresses and ranges in a text. Private ones tell nothing, and stay. */
export function addressReplacer(keyed: Keyed): (text: string) => string {
  const known = new Map<string, string>();
  function replace(written: string, host: string, length = ''): string {
    const ip = canonicalIp(host);
    if (!ip || !isPublic(ip)) return written;
    const { family, first } = toRange(ip);
    const other = known.get(ip) ?? formatAddress(family, scramble(family, first, keyed));
    known.set(ip, other);
    const range = length ? parseRange(ip + length) : undefined;
    return range?.first === first ? formatRange(toRange(other + length)) : other + length;
  }
  return (text) => text.replace(ADDRESS, replace);
}
