import { groupBy, isPresent } from '@/lib/util/collections';

/** Up to this many nodes, each probes all the others. */
export const SMALL_CLUSTER = 17;
export const PEERS_IN_LARGE_CLUSTER = 8;
/** The rest are always the two neighbours on each side, which keep every node probed and the graph connected. */
const MOST_FOR_ZONES = 4;

interface Member {
  zone: string;
}

/**
 * Each zone probes the zones after it in turn, and lastly itself, for as long as its nodes have room. So two
 * zones can go without a probe between them only among ten or more zones, when both are very small.
 */
function zonePeers<T extends Member>(ring: T[]): Map<T, T[]> {
  const byZone = [...groupBy(ring, ({ zone }) => zone)].toSorted(([a], [b]) => (a < b ? -1 : 1));
  const zones = byZone.map(([, members]) => members);
  const chosen = new Map<T, T[]>();
  zones.forEach((members, position) => {
    const turns = Math.min(zones.length, members.length * MOST_FOR_ZONES);
    for (let turn = 0; turn < turns; turn++) {
      const others = zones[(position + turn + 1) % zones.length] ?? [];
      const host = members[turn % members.length];
      const peer = others[(turn + 1) % others.length];
      if (host && peer && host !== peer) chosen.set(host, [...(chosen.get(host) ?? []), peer]);
    }
  });
  return chosen;
}

/** Nearest first, on alternate sides. */
function neighbours<T>(ring: T[], position: number, most: number): T[] {
  const steps = Array.from({ length: most }, (_, turn) => (turn % 2 === 0 ? turn / 2 + 1 : -(turn + 1) / 2));
  return steps.map((step) => ring.at((position + step) % ring.length)).filter(isPresent);
}

/** The peers of each member of a ring. A member that comes or goes changes those of only a few others. */
export function choosePeers<T extends Member>(ring: T[]): Map<T, T[]> {
  const most = ring.length <= SMALL_CLUSTER ? ring.length - 1 : PEERS_IN_LARGE_CLUSTER;
  const forZones = zonePeers(ring);
  return new Map(
    ring.map((host, position) => {
      const peers = new Set([...(forZones.get(host) ?? []), ...neighbours(ring, position, most)]);
      return [host, [...peers].slice(0, most)];
    }),
  );
}
