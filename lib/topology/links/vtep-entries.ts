/** The MACs that hosts' neighbour and forwarding entries give for each address. */
import type { Origin } from '@/lib/evidence/evidence';
import { NO_MAC } from '@/lib/evidence/facts/host-network';
import { isLater } from '@/lib/evidence/order';
import { foldedTablesIn, foldedTablesOn, valueIn, type FoldedTable, type Rows } from './unfold';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { extend, groupBy, only } from '@/lib/util/collections';

export interface SeenMac {
  mac: string;
  origin: Origin;
  /** The host whose table holds it. */
  peer?: Machine;
}

interface Entry {
  address: string;
  mac: string;
}

/** A row that many folded tables share. */
export interface SharedEntry extends Entry {
  /** Up to `most` of the hosts that hold it, the latest to report first. */
  holders(most: number): SeenMac[];
}

export interface VtepEntries {
  single: Map<string, SeenMac[]>;
  shared: Map<string, SharedEntry[]>;
}

function entriesOf(rows: Rows, { digest }: FoldedTable): Entry[] {
  const entries: Entry[] = [];
  for (const [key, value] of rows)
    if (value)
      entries.push(digest.table === 'fdb' ? { address: value, mac: key } : { address: key, mac: value });
  return entries;
}

function listedEntries(topology: Topology, isVtep: RegExp): (Entry & { origin: Origin })[] {
  const { facts } = topology;
  const isExample = (table: string, { device, origin }: { device: string; origin: Origin }) =>
    foldedTablesOn(topology, origin.host ?? '').some(
      ({ digest }) => digest.table === table && digest.device === device && isLater(digest.origin, origin),
    );
  const neighbours = facts
    .all('neighbour')
    .filter((one) => isVtep.test(one.device) && !isExample('neighbour', one));
  const forwarding = facts.all('fdb').filter((one) => isVtep.test(one.device) && !isExample('fdb', one));
  // The entries of a node's earlier MACs linger, so one among several proves nothing.
  const sole = [
    ...groupBy(forwarding, ({ origin, device, to }) => `${origin.host} ${device} ${to}`).values(),
  ].flatMap((all) => only(all) ?? []);
  return [
    ...neighbours.flatMap(({ ip, mac, origin }) => (mac ? { address: ip, mac, origin } : [])),
    ...sole.map(({ to, mac, origin }) => ({ address: to, mac, origin })),
  ];
}

/** Of tables that share their rows. */
function foldedEntries({ machines }: Topology, tables: [FoldedTable, ...FoldedTable[]]) {
  const [first] = tables;
  const common = entriesOf(first.shared.rows, first);
  const commonByAddress = groupBy(common, ({ address }) => address);
  const holds = (table: FoldedTable, { address, mac }: Entry) =>
    table.digest.table === 'fdb' ? valueIn(table, mac) === address : valueIn(table, address) === mac;
  const hosts = tables
    .map((table) => ({ table, own: entriesOf(table.own, table), time: table.digest.origin.time ?? '' }))
    .sort((a, b) => (a.time === b.time ? 0 : a.time < b.time ? 1 : -1));
  const isSole = ({ table, own }: (typeof hosts)[number], entry: Entry) =>
    [...own, ...(commonByAddress.get(entry.address) ?? [])].every(
      (other) => other.address !== entry.address || other.mac === entry.mac || !holds(table, other),
    );
  const holdersOf = (entry: Entry, most: number) => {
    const holders: SeenMac[] = [];
    for (const host of hosts) {
      if (holders.length >= most) break;
      const { origin } = host.table.digest;
      if (holds(host.table, entry) && isSole(host, entry))
        holders.push({ mac: entry.mac, origin, peer: machines.named(origin.host) });
    }
    return holders;
  };
  return {
    single: hosts.flatMap((host) =>
      host.own.flatMap((entry) =>
        isSole(host, entry) ? { ...entry, origin: host.table.digest.origin } : [],
      ),
    ),
    shared: common.map((entry) => extend(entry, { holders: (most: number) => holdersOf(entry, most) })),
  };
}

export function vtepEntries(topology: Topology, isVtep: RegExp): VtepEntries {
  // Among unread forwarding entries there may be another for any address.
  const tables = foldedTablesIn(topology).filter(
    ({ digest, shared }) =>
      isVtep.test(digest.device) &&
      (digest.table === 'neighbour' || (digest.table === 'fdb' && shared.complete)),
  );
  const folded = [...groupBy(tables, ({ shared }) => shared).values()].map((alike) =>
    foldedEntries(topology, alike),
  );
  const single = [...listedEntries(topology, isVtep), ...folded.flatMap(({ single }) => single)].map(
    (entry) => ({
      ...entry,
      peer: topology.machines.named(entry.origin.host),
    }),
  );
  const byAddress = <T extends Entry>(entries: T[]) =>
    groupBy(entries, ({ address, mac }) => (mac === NO_MAC ? undefined : address));
  return { single: byAddress(single), shared: byAddress(folded.flatMap(({ shared }) => shared)) };
}
