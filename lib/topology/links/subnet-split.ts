/** Finds the nodes that share no link with the rest. */
import type { Origin } from '@/lib/evidence/evidence';
import { contains, familyOf, widen } from '@/lib/net/range';
import { isPublic } from '@/lib/net/scope';
import { eventsOn, physicalLinks } from '@/lib/topology/host';
import { routesOn } from '@/lib/topology/host-network';
import type { Machine } from '@/lib/topology/machines';
import { isSilent } from '@/lib/topology/node-status';
import { describedHosts, type Topology } from '@/lib/topology/topology';
import { groupBy, isNonEmpty, isPresent, unique, type NonEmpty } from '@/lib/util/collections';
import { HostTables } from './host-tables';

interface NextHop {
  name: string;
  ip: string;
  /** Its link's subnet, where the evidence gives the mask. */
  own?: string;
  origin: Origin;
}

export interface Split {
  apart: NonEmpty<NextHop>;
  main: NonEmpty<NextHop>;
  /** That of `main`. Absent when no mask was seen, and the sides are a guess. */
  subnet?: string;
}

function linkSubnet({ facts, node }: Machine, ip: string): string | undefined {
  const subnets = [
    ...physicalLinks(facts).flatMap(({ addresses = [] }) => addresses.map(({ subnet }) => subnet)),
    ...routesOn(facts).flatMap(({ to, via, type }) => (via || type || to.endsWith('/0') ? [] : to)),
    ...(node?.calico?.addresses.map(({ subnet }) => subnet) ?? []),
  ];
  return subnets.find((subnet) => contains(subnet, ip));
}

/** The widest that one link plausibly is. */
const guessedSubnet = (ip: string) => widen(ip, isPublic(ip) || contains('192.168.0.0/16', ip) ? 24 : 16);

export function splitByAddress({ machines }: Topology): Split | undefined {
  const ends = machines.all.flatMap((machine): NextHop | [] => {
    const { name, end } = machine;
    const ip = end?.endpoint ?? (end || machine.host ? machine.addresses[0] : undefined);
    if (!ip || familyOf(ip) === 6 || isSilent(machine)) return [];
    return { name, ip, own: linkSubnet(machine, ip), origin: end?.origin ?? machine.origin };
  });
  const known = unique(ends.map(({ own }) => own).filter(isPresent));
  const subnetOf = ({ ip, own }: NextHop) =>
    own ?? known.find((subnet) => contains(subnet, ip)) ?? guessedSubnet(ip);
  const sides = [...groupBy(ends, subnetOf)].sort(([, a], [, b]) => b.length - a.length);
  const [[subnet, main] = [], ...others] = sides;
  // Hosts whose masks differ may share a link all the same.
  const apart = others.flatMap(([other, side]) =>
    side.filter(({ ip }) => subnet && main && !(contains(subnet, ip) && contains(other, main[0].ip))),
  );
  if (!main || !isNonEmpty(apart)) return undefined;
  return { apart, main, subnet: known.length > 0 ? subnet : undefined };
}

/** The next hops that a CNI was refused a route through, and that still have none. */
export const refusedNextHops = (topology: Topology) =>
  describedHosts(topology).flatMap((machine) =>
    eventsOn(machine.facts, 'next-hop-off-link').flatMap((event) => {
      const to = event.subject;
      return to && !HostTables.of(topology, machine).mayRouteVia(to)
        ? { name: machine.name, event, to, peer: topology.machines.find(to) }
        : [];
    }),
  );
