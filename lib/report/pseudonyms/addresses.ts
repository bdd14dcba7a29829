import { canonicalIp, formatAddress, formatRange, parseRange, toRange, type Family } from '@/lib/net/range';
import { isPublic, NOT_PUBLIC } from '@/lib/net/scope';
import type { Keyed } from './keyed';
import { matching, type Finder } from './rewrite';

/** These keep their meaning too: "any address", multicast, and IPv6's unassigned space. */
const RESERVED = ['0.0.0.0/8', '224.0.0.0/4', '::/3', 'ff00::/8'].map(toRange);
const FIXED = [...NOT_PUBLIC, ...RESERVED];

const LENGTH = String.raw`(?:/\d{1,3}\b(?![.-]\d))?`;
/** tcpdump puts a port after one more dot. */
const IPV4 = new RegExp(String.raw`(?<!\d)\d{1,3}(?:\.\d{1,3}){3}(?!\d)${LENGTH}`, 'g');
const IPV6 = new RegExp(
  String.raw`(?<![\da-z])(?:[\da-f]{1,4}|(?=::))(?:::?[\da-f]{1,4}(?![\da-z])){0,7}(?:::)?(?<=:.{0,4})${LENGTH}`,
  'gi',
);
/** MACs, which would also do as an address. */
const ROW_OF_BYTES = /^(?:\w\w:)+\w\w$/;
/** In a name that a cloud or a provider made from it. */
const DASHED = /(?<!\d)\d{1,3}([-_])\d{1,3}\1\d{1,3}\1\d{1,3}(?!\d|\1\d{1,3}(?![\da-z]))/g;
/** The end of an IPv6 address that was made from a MAC. */
const FROM_MAC = /[\da-f]{1,4}:[\da-f]{0,2}ff:fe[\da-f]{2}:[\da-f]{1,4}(?=\/|$)/i;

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

/** Gives a function that replaces a public address or range. Private ones tell nothing, and stay. */
export function addressReplacer(keyed: Keyed): (written: string) => string | undefined {
  const known = new Map<string, string>();
  return (written) => {
    const [host = '', bits] = written.split('/');
    const length = bits === undefined ? '' : `/${bits}`;
    const ip = canonicalIp(host.includes(':') ? host : host.replace(/\b0+(?=\d)/g, ''));
    if (!ip) return undefined;
    if (!isPublic(ip)) return written;
    const { family, first } = toRange(ip);
    const other = known.get(ip) ?? formatAddress(family, scramble(family, first, keyed));
    known.set(ip, other);
    if (other === ip) return written;
    const range = length ? parseRange(ip + length) : undefined;
    return range?.first === first ? formatRange(toRange(other + length)) : other + length;
  };
}

const reversed = (ip: string) => ip.split('.').reverse().join('.');

export function addressFinders(keyed: Keyed, replaceId: (id: string) => string) {
  const replace = addressReplacer(keyed);
  const ipv4 = matching(IPV4, (found, at, text) =>
    text.startsWith('.in-addr', at + found.length)
      ? reversed(replace(reversed(found)) ?? found)
      : replace(found),
  );
  const ipv6 = matching(IPV6, (found) => {
    if (ROW_OF_BYTES.test(found)) return undefined;
    const other = replace(found);
    if (other === found) return found.replace(FROM_MAC, (end) => replaceId(end).replace(/:0/g, ':1'));
    // One that was cut short still names its network.
    return (
      other ?? (/^[23][\da-f]{3}:(?=.*[a-f])|^2[a-f]|^2001:/i.test(found) ? replaceId(found) : undefined)
    );
  });
  const dashed = matching(DASHED, (found) =>
    replace(found.replace(/\D/g, '.'))?.replaceAll('.', found.includes('-') ? '-' : '_'),
  );
  return { ipv4, ipv6, dashed } satisfies Record<string, Finder>;
}
