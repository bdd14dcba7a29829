/** Finds the nodes that share no link with the rest. */
import type { Compared, LinkEffect } from '@/lib/checks/finding';
import { quoteEvent, quoteValue, type Quote } from '@/lib/topology/quote';
import { cniProfile } from '@/lib/knowledge/cnis';
import { contains, familyOf, widen } from '@/lib/net/range';
import { isPublic } from '@/lib/net/scope';
import { eventsOn, physicalLinks } from '@/lib/topology/host';
import { routesOn } from '@/lib/topology/host-network';
import { HostTables } from '@/lib/topology/links/host-tables';
import type { Machine } from '@/lib/topology/machines';
import { isSilent } from '@/lib/topology/node-status';
import { type Topology, describedHosts } from '@/lib/topology/topology';
import { groupBy, isPresent, unique, namesOf } from '@/lib/util/collections';
import { who } from '@/lib/util/words';

export interface Split {
  /** Those that are apart from the rest. */
  nodes: Machine[];
  certain: boolean;
  /** An address that is off the link of `from`. */
  example: { from: string; to: string };
  compared: Compared[];
  evidence: Quote[];
  links: LinkEffect[];
}

const REASON = 'next hop is not on the link';

/** The subnet of the link that holds a machine's address, where the evidence gives its mask. */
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

export function splitByAddress(topology: Topology): Split | undefined {
  const { machines, network } = topology;
  const ends = machines.all.flatMap((machine) => {
    const end = network.attachments.get(machine.name);
    const ip = end?.endpoint ?? (end || machine.host ? machine.addresses[0] : undefined);
    if (!ip || familyOf(ip) === 6 || isSilent(machine)) return [];
    return {
      machine,
      name: machine.name,
      ip,
      own: linkSubnet(machine, ip),
      origin: end?.origin ?? machine.origin,
    };
  });
  const known = unique(ends.map(({ own }) => own).filter(isPresent));
  const subnetOf = ({ ip, own }: (typeof ends)[number]) =>
    own ?? known.find((subnet) => contains(subnet, ip)) ?? guessedSubnet(ip);
  const sides = [...groupBy(ends, subnetOf)].sort(([, a], [, b]) => b.length - a.length);
  const [[subnet, main] = [], ...others] = sides;
  // Hosts whose masks differ may share a link all the same.
  const apart = others.flatMap(([other, side]) =>
    side.filter(({ ip }) => subnet && main && !(contains(subnet, ip) && contains(other, main[0].ip))),
  );
  const [first] = apart;
  if (!main || !first) return undefined;
  return {
    nodes: apart.map(({ machine }) => machine),
    certain: known.length > 0 && !cniProfile(network.cni).bgp,
    example: { from: first.name, to: main[0].ip },
    compared: [
      ...apart.map(({ name, ip, own }) => ({ label: name, value: ip, note: own, wrong: true })),
      { label: who(main), value: known.length > 0 ? (subnet ?? '') : main[0].ip },
    ],
    evidence: [...apart, main[0]].map(({ origin, name, ip }) =>
      quoteValue(origin, name, 'next hop for its pods', ip),
    ),
    links: [{ nodes: namesOf(apart), peers: namesOf(main), state: 'broken', reason: REASON }],
  };
}

export function splitByLog(topology: Topology): Split | undefined {
  const { machines } = topology;
  const refusals = describedHosts(topology).flatMap((machine) =>
    eventsOn(machine.facts, 'next-hop-off-link').flatMap((event) => {
      const to = event.subject;
      return to && !HostTables.of(topology, machine.name).mayRouteVia(to)
        ? { machine, event, to, peer: machines.find(to) }
        : [];
    }),
  );
  const [first] = refusals;
  if (!first) return undefined;
  return {
    nodes: unique(refusals.map(({ machine }) => machine)),
    certain: true,
    example: { from: first.machine.name, to: first.to },
    compared: [],
    evidence: refusals.map(({ event }) => quoteEvent(event)),
    links: refusals.flatMap(({ machine, peer }) =>
      peer ? { nodes: [machine.name], peers: [peer.name], state: 'broken' as const, reason: REASON } : [],
    ),
  };
}
