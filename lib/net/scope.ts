import { canonicalIp, inAny, toRange, type RangeLike } from './range';

const ranges = (...cidrs: string[]) => cidrs.map(toRange);

const LOOPBACK = ranges('127.0.0.0/8', '::1/128');
const LINK_LOCAL = ranges('169.254.0.0/16', 'fe80::/10');
const PRIVATE = ranges(
  '10.0.0.0/8',
  '172.16.0.0/12',
  '192.168.0.0/16',
  '100.64.0.0/10',
  '198.18.0.0/15',
  '240.0.0.0/4',
  'fc00::/7',
);
// Alibaba's and AWS's IPv6 metadata services lie outside link-local space.
const METADATA = [...LINK_LOCAL, ...ranges('100.100.100.200/32', 'fd00:ec2::254/128')];
export const NOT_PUBLIC = [...PRIVATE, ...LOOPBACK, ...LINK_LOCAL];
const MAPPED_IPV4 = toRange('::ffff:0:0/96');

export const isLoopback = (value: RangeLike): boolean => inAny(LOOPBACK, value);

export const isPrivate = (value: RangeLike): boolean => inAny(PRIVATE, value);

/** Documentation ranges count as public: people paste them in place of their real addresses. */
export const isPublic = (value: RangeLike): boolean => !inAny(NOT_PUBLIC, value);

/** Link-local and cloud metadata addresses, which Plumbline never contacts. */
export function isMetadataAddress(ip: string): boolean {
  const range = toRange(ip);
  const ipv4 = range.first & 0xffffffffn;
  return inAny(
    METADATA,
    inAny([MAPPED_IPV4], range) ? { family: 4, bits: 32, first: ipv4, last: ipv4 } : range,
  );
}

const UNICAST = ranges('0.0.0.0/0', '2000::/3', 'fc00::/7');
const NO_SINGLE_PEER = [
  ...LOOPBACK,
  ...METADATA,
  ...ranges('0.0.0.0/8', '224.0.0.0/4', '255.255.255.255/32'),
];

/** A canonical address that one other machine could have. */
export const isPeerAddress = (ip: string): boolean =>
  canonicalIp(ip) === ip && !ip.includes('%') && inAny(UNICAST, ip) && !inAny(NO_SINGLE_PEER, ip);

/** The host of a URL or of "host:port": a canonical address, or a lower-case name. */
export function hostOf(url: string): string | undefined {
  const host = URL.parse(url.includes('://') ? url : `https://${url}`)?.hostname.replace(/^\[|\]$/g, '');
  return host ? (canonicalIp(host) ?? host.toLowerCase()) : undefined;
}

export function isLoopbackHost(host: string): boolean {
  const ip = canonicalIp(host);
  return ip ? isLoopback(ip) : host === 'localhost';
}
