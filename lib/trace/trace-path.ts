/** Follows a packet and its reply through the evidence. Nothing is sent. */
import type { Finding } from '@/lib/checks/finding';
import { carriesPods } from '@/lib/topology/membership';
import { familyOf, ofFamily, type Family } from '@/lib/net/range';
import type { Topology } from '@/lib/topology/topology';
import { findPlace, type Place } from './ends';
import { findingsBreaking, pointedToOwnFindings, withFindings } from './findings';
import { arrivingHops, leavingHops, localHops } from './hops';
import { worstOf, type End, type Leg } from './leg';
import type { Hop, Trace, TraceEnd, Untraceable } from './trace';
import { underlay } from './underlay';
import { meaningOf, verdictOf } from './words';

type Legs = Record<Hop['leg'], Leg>;

const LEGS = ['out', 'back'] as const;
const FAMILIES = [4, 6] as const;

function endAt(place: Place, family: Family): End {
  const { machine, addresses } = place;
  const block = machine.blocks.find(({ cidr }) => familyOf(cidr) === family)?.cidr;
  const [address] = ofFamily(addresses, family);
  const underlay = machine.end?.endpoint ?? ofFamily(machine.addresses, family)[0];
  return { ...place, host: machine.name, address, block, underlay };
}

/** Two nodes stand for their pods, as they do on the map. */
function asMeant(from: Place, to: Place): [Place, Place] {
  const hasPods = ({ kind, machine }: Place) => kind === 'node' && carriesPods(machine);
  const itsPods = (place: Place) => ({ ...place, inPods: true, addresses: [] });
  return hasPods(from) && hasPods(to) ? [itsPods(from), itsPods(to)] : [from, to];
}

function familyFor({ network }: Topology, places: Place[]): Family | undefined {
  const pools = network.pools.map(({ cidr }) => cidr);
  const has = (addresses: string[], family: Family) =>
    addresses.length === 0 || ofFamily(addresses, family).length > 0;
  const common = FAMILIES.filter((family) => places.every(({ addresses }) => has(addresses, family)));
  return common.find((family) => has(pools, family)) ?? common[0];
}

function hopsBetweenHosts(legs: Legs, findings: Finding[]): Hop[] {
  const { sender, receiver } = legs.out;
  const breaking = legs.back.overPodNetwork ? findingsBreaking(findings, legs.out) : [];
  const forwarders = [sender, receiver].filter(({ inPods }) => inPods).map(({ host }) => host);
  const walk = (isExplained: boolean) => {
    const hops = LEGS.flatMap((name) => {
      const leg = legs[name];
      const between = { step: 'underlay', node: null, ...underlay(leg, isExplained) } as const;
      return [...leavingHops(leg), between, ...arrivingHops(leg)].map((hop) => ({ leg: name, ...hop }));
    });
    return withFindings(hops, breaking, forwarders);
  };
  // Probes that are lost in the tunnel are put down to the network only when no host accounts for them.
  const hops = walk(true);
  return hops.some(({ state }) => state === 'fails') ? hops : walk(false);
}

function hopsOf(legs: Legs, findings: Finding[]): Hop[] {
  const { sender, receiver } = legs.out;
  if (sender.host !== receiver.host) return hopsBetweenHosts(legs, findings);
  const hops = LEGS.flatMap((leg) => localHops(legs[leg]).map((hop) => ({ leg, ...hop })));
  return pointedToOwnFindings(hops, findings);
}

const shown = ({ kind, name, address, host }: End): TraceEnd => ({
  kind,
  name,
  address: address ?? null,
  node: host,
});

function tracePlaces(topology: Topology, findings: Finding[], places: [Place, Place]): Trace | Untraceable {
  const [first, second] = places;
  const family = familyFor(topology, places);
  if (!family) return { problem: `${first.name} and ${second.name} share no IP version: one has only IPv6.` };
  const from = endAt(first, family);
  const to = endAt(second, family);
  if (from.address && from.address === to.address && from.host === to.host)
    return { problem: `Both ends are ${from.address} on ${from.host}, so there is no path between them.` };
  const legs = {
    out: { topology, family, sender: from, receiver: to, overPodNetwork: to.inPods },
    // A host sends to pods from its own address in the pod network, and so is answered there.
    back: { topology, family, sender: to, receiver: from, overPodNetwork: from.inPods || to.inPods },
  };
  const hops = hopsOf(legs, findings);
  const stop = worstOf(hops);
  return {
    from: shown(from),
    to: shown(to),
    meaning: meaningOf(from, to),
    hops,
    stopsAt: stop ? hops.indexOf(stop) : null,
    verdict: verdictOf(hops, stop),
  };
}

/** `findings` are this topology's, muted or not: a muted fault still stops packets. */
export function tracePath(
  topology: Topology,
  findings: Finding[],
  from: string,
  to: string,
): Trace | Untraceable {
  const first = findPlace(topology, from);
  if ('problem' in first) return first;
  const second = findPlace(topology, to);
  if ('problem' in second) return second;
  return tracePlaces(topology, findings, asMeant(first, second));
}
