/** Gathers the pings between nodes that still count, from the collector's probes and from pastes. */
import type { Origin } from '@/lib/evidence/evidence';
import type { Pings } from '@/lib/evidence/facts';
import type { Known } from '@/lib/evidence/known';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, only, unique } from '@/lib/util/collections';
import { pairKey } from './measure-outcomes';
import { overlayAddressOf } from './overlay-address';

const STALE_MS = 60 * 60_000;

/** One host's pings of one peer, as yet unjudged. */
export interface Sample {
  from: Machine;
  to: Machine;
  underlay?: Pings;
  overlay?: Pings;
  fullSize?: Pings;
  origin: Origin;
  /** In milliseconds; absent for a paste. */
  at?: number;
}

/** A host's clock may be behind, but its probes cannot have run before they were planned. */
function timeOf({ origin, plannedAt }: Known<'peerProbe'>): number | undefined {
  const times = [origin.time, plannedAt].map((time) => Date.parse(time ?? '')).filter(Number.isFinite);
  return times.length > 0 ? Math.max(...times) : undefined;
}

const holds = ({ network }: Topology, { name, addresses }: Machine, ip: string): boolean =>
  addresses.includes(ip) || network.attachments.get(name)?.endpoint === ip;

function collected(topology: Topology, probe: Known<'peerProbe'>): Sample[] {
  const { peer, underlay, overlay, fullSize, origin } = probe;
  const [from, to] = [topology.machines.named(origin.host), topology.machines.named(peer)];
  if (!from || !to || from === to) return [];
  if (to.addresses.length > 0 && !holds(topology, to, underlay.target)) return [];
  const address = overlayAddressOf(topology, to);
  const hasMoved = address !== undefined && address !== overlay?.target;
  return [{ from, to, underlay, ...(hasMoved ? {} : { overlay, fullSize }), origin, at: timeOf(probe) }];
}

/** A ping of a chosen size may be meant to fail, so those are left to the MTU check. */
function plainPings({ protocol, bytes, target, result }: Known<'probe'>): Pings[] {
  return protocol === 'icmp' && bytes === undefined && result !== 'refused' ? [{ target, result }] : [];
}

function pasted(topology: Topology): Sample[] {
  const { facts, machines, network } = topology;
  const probes = facts.all('probe').filter((probe) => plainPings(probe).length > 0);
  if (probes.length === 0) return [];
  const holders = groupBy(machines.all, (machine) => overlayAddressOf(topology, machine));
  return probes.flatMap((probe) => {
    const { origin, target } = probe;
    const [from, to] = [machines.named(origin.host), only(holders.get(target) ?? [])];
    if (!from || !to || from === to || !network.attachments.has(from.name)) return [];
    const [overlay] = plainPings(probe);
    const underlay = facts
      .on(from.name, 'probe')
      .flatMap(plainPings)
      .find((pings) => holds(topology, to, pings.target));
    return [{ from, to, underlay, overlay, origin }];
  });
}

/** `stale` names the hosts whose probes are too old beside the live API's read. */
export function samplesIn(topology: Topology): { samples: Sample[]; stale: string[] } {
  const { facts } = topology;
  const listing = facts.wholeListing('node');
  const readAt = listing?.source === 'kubernetes' && listing.time ? Date.parse(listing.time) : 0;
  const isStale = ({ at }: Sample) => at !== undefined && readAt - at > STALE_MS;
  const probed = facts.all('peerProbe').flatMap((probe) => collected(topology, probe));
  const fresh = [...pasted(topology), ...probed.filter((sample) => !isStale(sample))];
  const byPair = new Map(fresh.map((sample) => [pairKey(sample.from.name, sample.to.name), sample]));
  return {
    samples: [...byPair.values()],
    stale: unique(probed.filter(isStale).map(({ from }) => from.name)),
  };
}
