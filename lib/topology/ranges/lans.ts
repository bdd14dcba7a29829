import { quoteHost, type Quote } from '@/lib/topology/quote';
import { oncePerHost, type HostFacts } from '@/lib/evidence/host-facts';
import { originOf, type Known } from '@/lib/evidence/known';
import { toRange } from '@/lib/net/range';
import { isLoopback } from '@/lib/net/scope';
import { isVirtualDevice } from '@/lib/topology/host';
import { uniqueBy } from '@/lib/util/collections';

/** A network that a host is on, or has a route to. */
export interface HostNetwork {
  cidr: string;
  device: string;
  /** Absent for a network that the host is on. */
  via?: string;
  /** Its device is known to be down. A bridge is, while it has no container. */
  isDown?: boolean;
  quote: Quote;
}

export const VPN_DEVICE = /^(tun|tap|ppp|wg|vpn|utun|zt|ipsec|vti|cscotun|gpd)\w*$/;

/** A VPN takes over the default route with two halves. */
const isSpecific = (cidr: string) => toRange(cidr).bits > 2;

const quoteRoute = ({ to, via, device, origin }: Known<'route'>): Quote =>
  quoteHost(origin, [to, via && `via ${via}`, device && `dev ${device}`].filter(Boolean).join(' '), to);

/** The networks of a host's addresses, then those of its routes. */
export const subnetsOn = oncePerHost((facts: HostFacts): HostNetwork[] => [
  ...facts.on('link').flatMap((link) =>
    (link.addresses ?? []).map(({ subnet }) => ({
      cidr: subnet,
      device: link.name,
      isDown: link.up === false,
      quote: quoteHost(originOf(link, 'addresses'), `${link.name} is on ${subnet}`, subnet),
    })),
  ),
  ...facts.on('route').flatMap((route) => {
    const { to: cidr, device, via, type, table } = route;
    return device && !type && !table ? { cidr, device, via, quote: quoteRoute(route) } : [];
  }),
]);

/** The networks of real machines among them. */
export const networksOn = oncePerHost((facts: HostFacts): HostNetwork[] =>
  uniqueBy(subnetsOn(facts), ({ cidr, device }) =>
    !isVirtualDevice(device) && isSpecific(cidr) && !isLoopback(cidr) ? cidr : undefined,
  ),
);
