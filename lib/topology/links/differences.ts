import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { groupBy } from '@/lib/util/collections';
import { memoise } from '@/lib/util/memoise';
import { deviceEntries, peerEntries, type Entry } from './entries';
import { expectedOfPeers } from './expected';
import { HostTables } from './host-tables';
import type { Difference, EntryKind, LinkEvidence } from './link-evidence';

/** Past this, a host's differences of one kind are told as one. */
const MOST_LISTED = 20;

export interface WrongEntry extends Entry {
  /** Null when it concerns all peers. */
  peer: string | null;
}

interface HostComparison {
  /** The kinds of which every entry could be judged. */
  compared: EntryKind[];
  wrong: WrongEntry[];
}

function compareHost(topology: Topology, host: Machine): HostComparison {
  const tables = new HostTables(topology.facts, host.name);
  const entries: WrongEntry[] = deviceEntries(topology, host).map((entry) => ({ ...entry, peer: null }));
  // A whole listing has a line for each peer, so this is no more work than reading it was.
  const isListed = (['route', 'neighbour', 'fdb'] as const).some((kind) => tables.listing(kind));
  for (const [peer, expected] of isListed ? expectedOfPeers(topology) : []) {
    if (peer !== host.name) entries.push(...peerEntries(tables, expected).map((one) => ({ ...one, peer })));
  }
  const byKind = [...groupBy(entries, ({ kind }) => kind)];
  return {
    compared: byKind.flatMap(([kind, alike]) => (alike.some((one) => one.matches === undefined) ? [] : kind)),
    wrong: entries.filter(({ matches }) => matches === false),
  };
}

/** By name, for each host that takes part in the pod network and has evidence of its own. */
export const hostComparisons = memoise((topology: Topology): Map<string, HostComparison> => {
  const { machines, network } = topology;
  const hosts = machines.all.filter(({ name, host }) => host && network.attachments.has(name));
  return new Map(hosts.map((host) => [host.name, compareHost(topology, host)]));
});

function listed(host: string, wrong: WrongEntry[]): Difference[] {
  return [...groupBy(wrong, ({ kind }) => kind)].flatMap(([kind, alike]): Difference[] =>
    alike.length > MOST_LISTED
      ? [
          {
            host,
            peer: null,
            kind,
            expected: 'one for each peer',
            actual: `${alike.length} are missing or wrong`,
          },
        ]
      : alike.map(({ peer, expected, actual }) => ({ host, peer, kind, expected, actual })),
  );
}

export const differencesIn = memoise((topology: Topology): Pick<LinkEvidence, 'compared' | 'differences'> => {
  const compared: LinkEvidence['compared'] = { route: [], neighbour: [], fdb: [], port: [], mtu: [] };
  const hosts = [...hostComparisons(topology)];
  for (const [host, comparison] of hosts) for (const kind of comparison.compared) compared[kind].push(host);
  return { compared, differences: hosts.flatMap(([host, { wrong }]) => listed(host, wrong)) };
});
