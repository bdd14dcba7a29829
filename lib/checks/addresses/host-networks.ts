import { quoteHost, type Quote } from '@/lib/topology/quote';
import type { HostFacts } from '@/lib/evidence/host-facts';
import { originOf, type Known } from '@/lib/evidence/known';
import { toRange } from '@/lib/net/range';
import { isLoopback } from '@/lib/net/scope';
import { isVirtualDevice } from '@/lib/topology/host';
import { groupBy } from '@/lib/util/collections';

/** A network of real machines that a host is on, or has a route to. */
export interface HostNetwork {
  cidr: string;
  device: string;
  /** Absent for a network that the host is on. */
  via?: string;
  quote: Quote;
}

export const VPN_DEVICE = /^(tun|tap|ppp|wg|vpn|utun|zt|ipsec|vti|cscotun|gpd)\w*$/;

/** A VPN takes over the default route with two halves. */
const isSpecific = (cidr: string) => toRange(cidr).bits > 2;

export const quoteRoute = ({ to, via, device, origin }: Known<'route'>): Quote =>
  quoteHost(origin, [to, via && `via ${via}`, device && `dev ${device}`].filter(Boolean).join(' '), to);

export function networksOn(facts: HostFacts): HostNetwork[] {
  const links = facts.on('link').flatMap((link) =>
    (link.addresses ?? []).map(({ subnet }) => ({
      cidr: subnet,
      device: link.name,
      quote: quoteHost(originOf(link, 'addresses'), `${link.name} is on ${subnet}`, subnet),
    })),
  );
  const routes = facts.on('route').flatMap((route) => {
    const { to: cidr, device, via, type, table } = route;
    return device && !type && !table ? { cidr, device, via, quote: quoteRoute(route) } : [];
  });
  const real = [...links, ...routes].filter(
    ({ cidr, device }) => !isVirtualDevice(device) && isSpecific(cidr) && !isLoopback(cidr),
  );
  return [...groupBy(real, ({ cidr }) => cidr).values()].map(([first]) => first);
}
