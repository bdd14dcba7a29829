import type { Origin } from '@/lib/evidence/evidence';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, isPresent, unique } from '@/lib/util/collections';
import { memoise } from '@/lib/util/memoise';
import { peerEntries } from './entries';
import { expectedOfPeers, oldestPeersFirst, type Expected } from './expected';
import { bitsOf, HostTables, type TableContents } from './host-tables';
import { sortOf } from './unfold';

/**
 * Chooses the peers whose entries on a host are worth comparing, so that no step goes through all pairs. Hosts whose
 * tables share their rows are compared with every peer once, together. Each is then compared only where it has rows of
 * its own, and with a few peers for each verdict that the shared rows got.
 */

/** Wrong entries that are named, among all hosts that share them. Each host names at least the second figure. */
const MOST_NAMED = 20_000;
const LEAST_NAMED = 21;

interface Verdict {
  isWrong: boolean;
  /** Those that have been up longest come first: a listing may rightly lack the others. */
  peers: Expected[];
}

interface Survey {
  verdicts: Verdict[];
  /** By the range, address or MAC of each entry that is looked up for them. */
  peersByKey: Map<string | undefined, { peer: Expected }[]>;
}

export interface Choice {
  peers: Expected[];
  /** Peers were left out whose entries may be wrong too. */
  isCut: boolean;
}

const outlineOf = memoise((topology: Topology) => {
  const peers = [...expectedOfPeers(topology).values()];
  const routes = peers.flatMap(({ routes }) => routes);
  return {
    positions: new Map(peers.map((peer, position) => [peer, position])),
    devices: unique(routes.map(({ device }) => device).filter(isPresent)),
    narrowest: routes.reduce((most, { to }) => Math.max(most, bitsOf(to)), 0),
  };
});

/** One route into the tunnel may serve many peers. */
export function wideRoutesIn(topology: Topology, { routes }: TableContents): TableContents['routes'] {
  const { devices, narrowest } = outlineOf(topology);
  return routes.filter(({ to, device = '' }) => devices.includes(device) && bitsOf(to) < narrowest);
}

/** The same for hosts of which `sharedPart` gives the same verdicts. */
function likenessOf(topology: Topology, tables: HostTables): string {
  const { devices } = outlineOf(topology);
  const listings = [
    tables.listing('route'),
    ...devices.flatMap((device) => [tables.listing('neighbour', device), tables.listing('fdb', device)]),
  ];
  // Which device has many neighbours differs from host to host, and bears on no verdict.
  const telling = tables.contents.folded.filter(
    ({ digest }) => digest.family === 4 && (digest.table === 'route' || devices.includes(digest.device)),
  );
  return [
    listings.map((listing) => (listing ? 1 : 0)).join(''),
    ...telling.map(({ digest, shared }) => `${sortOf(digest)} ${shared.id}`),
    ...wideRoutesIn(topology, tables.contents).map(({ to, via, device }) => `${to} ${via} ${device}`),
  ].join('\n');
}

function sharedPart(topology: Topology, { contents }: HostTables): HostTables {
  const undated = (origin: Origin | undefined) => origin && { ...origin, time: null };
  return new HostTables({
    routes: wideRoutesIn(topology, contents),
    neighbours: [],
    forwarding: [],
    folded: contents.folded.map((table) => ({ ...table, own: new Map() })),
    whole: memoisedListing((table, scope) => undated(contents.whole(table, scope))),
  });
}

function memoisedListing(whole: TableContents['whole']): TableContents['whole'] {
  const known = new Map<string, Origin | undefined>();
  return (table, scope) => {
    const key = `${table} ${scope}`;
    if (!known.has(key)) known.set(key, whole(table, scope));
    return known.get(key);
  };
}

function survey(topology: Topology, shared: HostTables): Survey {
  const oldestFirst = oldestPeersFirst(topology);
  const byVerdict = groupBy(oldestFirst, (peer) =>
    peerEntries(shared, peer)
      .map(({ kind, matches, actual }) => `${kind} ${matches} ${actual === null}`)
      .join(),
  );
  const keys = oldestFirst.flatMap((peer) => {
    const { routes, vtep } = peer;
    const macs = vtep ? [vtep.ip, vtep.mac, shared.neighbour(vtep.device, vtep.ip)?.mac] : [];
    return [...routes.map(({ to }) => to), ...macs].map((key) => ({ key, peer }));
  });
  return {
    verdicts: [...byVerdict].map(([verdict, peers]) => ({
      isWrong: /(?:^|,)\w+ false/.test(verdict),
      peers,
    })),
    peersByKey: groupBy(keys, ({ key }) => key),
  };
}

function ownKeysIn({ routes, neighbours, forwarding, folded }: TableContents): string[] {
  return [
    ...routes.map(({ to }) => to),
    ...neighbours.map(({ ip }) => ip),
    ...forwarding.map(({ mac }) => mac),
    ...folded.flatMap(({ digest: { bits }, own }) =>
      [...own.keys()].map((key) => (bits === undefined ? key : `${key}/${bits}`)),
    ),
  ];
}

function choose({ verdicts, peersByKey }: Survey, tables: HostTables, host: string, most: number): Choice {
  const chosen = new Set<Expected>();
  for (const key of ownKeysIn(tables.contents))
    for (const { peer } of peersByKey.get(key) ?? []) if (peer.peer.name !== host) chosen.add(peer);
  const isLeft = (peer: Expected) => !chosen.has(peer) && peer.peer.name !== host;
  let isCut = false;
  for (const { isWrong, peers } of verdicts) {
    let room = isWrong ? most : 0;
    for (const peer of peers) {
      if (room === 0) break;
      if (!isLeft(peer)) continue;
      chosen.add(peer);
      room--;
    }
    const newest = peers.findLast(isLeft);
    if (newest) chosen.add(newest);
    isCut ||= isWrong && peers.some(isLeft);
  }
  return { peers: [...chosen], isCut };
}

/** For each host, in the order of `expectedOfPeers`. */
export function peersToCompare(topology: Topology, hosts: Map<string, HostTables>): Map<string, Choice> {
  const choices = new Map<string, Choice>();
  if (hosts.size === 0) return choices;
  const { positions } = outlineOf(topology);
  for (const alike of groupBy(hosts, ([, tables]) => likenessOf(topology, tables)).values()) {
    const surveyed = survey(topology, sharedPart(topology, alike[0][1]));
    const most = Math.max(LEAST_NAMED, Math.floor(MOST_NAMED / alike.length));
    for (const [host, tables] of alike) {
      const choice = choose(surveyed, tables, host, most);
      choice.peers.sort((a, b) => (positions.get(a) ?? 0) - (positions.get(b) ?? 0));
      choices.set(host, choice);
    }
  }
  return choices;
}
