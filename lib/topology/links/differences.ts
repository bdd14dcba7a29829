import type { PeerTable } from '@/lib/evidence/facts';
import type { Machine } from '@/lib/topology/machines';
import { describedHosts, type Topology } from '@/lib/topology/topology';
import { extend, groupBy } from '@/lib/util/collections';
import { memoise } from '@/lib/util/memoise';
import { deviceEntries, peerEntries, type Entry } from './entries';
import { HostTables } from './host-tables';
import type { CountedTable, Difference, EntryKind, LinkEvidence } from './link-evidence';
import { tallyOf, type Tally } from './shortfall';
import { peersToCompare, type Choice } from './survey';

/** Past this, a host's differences of one kind are told as one. */
const MOST_LISTED = 20;

const TABLES: PeerTable[] = ['route', 'neighbour', 'fdb'];

export interface WrongEntry extends Entry {
  /** Null when it concerns all peers. */
  peer: string | null;
}

export interface HostComparison {
  /** The kinds of which every entry could be judged. */
  compared: EntryKind[];
  wrong: WrongEntry[];
  /** More entries may be wrong than `wrong` names. */
  isCut: boolean;
  /** Of the tables that differ from the cluster's records in more entries than were named. */
  tallies: Tally[];
}

function compareHost(topology: Topology, host: Machine, tables: HostTables, choice?: Choice): HostComparison {
  const entries: WrongEntry[] = deviceEntries(topology, host).map((entry) => ({ ...entry, peer: null }));
  for (const expected of choice?.peers ?? [])
    for (const entry of peerEntries(tables, expected))
      entries.push(extend(entry, { peer: expected.peer.name }));
  const byKind = groupBy(entries, ({ kind }) => kind);
  const isJudged = (kind: EntryKind) => byKind.get(kind)?.every(({ matches }) => matches !== undefined);
  const isUnread = (kind: PeerTable) =>
    tables.contents.folded.some(({ digest, shared }) => digest.table === kind && !shared.complete);
  const isCut = choice?.isCut ?? false;
  const counted = TABLES.filter((kind) => byKind.has(kind) && (isCut || (!isJudged(kind) && isUnread(kind))));
  return {
    compared: [...byKind.keys()].filter(isJudged),
    wrong: entries.filter(({ matches }) => matches === false),
    isCut,
    tallies: counted.flatMap((kind) => tallyOf(topology, tables, host.name, kind) ?? []),
  };
}

/** By name, for each host that has evidence of its own. */
export const hostComparisons = memoise((topology: Topology): Map<string, HostComparison> => {
  const hosts = describedHosts(topology).map((machine) => ({
    machine,
    tables: HostTables.of(topology, machine),
  }));
  const listed = hosts.filter(({ tables }) => TABLES.some((kind) => tables.listing(kind)));
  const choices = peersToCompare(
    topology,
    new Map(listed.map(({ machine, tables }) => [machine.name, tables])),
  );
  return new Map(
    hosts.map(({ machine, tables }) => [
      machine.name,
      compareHost(topology, machine, tables, choices.get(machine.name)),
    ]),
  );
});

function listed(host: string, { wrong, isCut, tallies }: HostComparison): Difference[] {
  const byKind = new Map<EntryKind, WrongEntry[]>(groupBy(wrong, ({ kind }) => kind));
  for (const { kind } of tallies) if (!byKind.has(kind)) byKind.set(kind, []);
  return [...byKind].flatMap(([kind, alike]): Difference[] => {
    const missing = tallies.find((tally) => tally.kind === kind)?.missing ?? 0;
    if (alike.length <= MOST_LISTED && missing <= alike.length)
      return alike.map(({ peer, expected, actual }) => ({ host, peer, kind, expected, actual }));
    const howMany =
      isCut || missing > alike.length ? `at least ${Math.max(missing, alike.length)}` : alike.length;
    return [
      { host, peer: null, kind, expected: 'one for each peer', actual: `${howMany} are missing or wrong` },
    ];
  });
}

export const differencesIn = memoise((topology: Topology): Omit<LinkEvidence, 'measurements' | 'stale'> => {
  const compared: LinkEvidence['compared'] = { route: [], neighbour: [], fdb: [], port: [], mtu: [] };
  const hosts = [...hostComparisons(topology)].filter(([host]) => topology.network.attachments.has(host));
  for (const [host, comparison] of hosts) for (const kind of comparison.compared) compared[kind].push(host);
  const counted = hosts.flatMap(([host, comparison]) =>
    comparison.tallies
      .filter(({ kind }) => !comparison.compared.includes(kind))
      .map(({ kind, held, due }): CountedTable => ({ host, kind, entries: held, expected: due })),
  );
  const differences = hosts.flatMap(([host, comparison]) => listed(host, comparison));
  return { compared, differences, ...(counted.length > 0 && { counted }) };
});
