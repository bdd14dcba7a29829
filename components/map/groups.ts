import { toRange, type Range } from '@/lib/net/range';
import { MOST_GROUPS } from '@/lib/report/node-labels';
import type { Report, ReportNode } from '@/lib/report/report';
import { groupBy, isPresent, unique } from '@/lib/util/collections';
import { compareNames } from '@/lib/util/words';

export interface Group {
  kind: 'load-balancer' | 'control-plane' | 'etcd' | 'worker' | 'unknown' | 'one-of';
  /** The zone, subnet or label value that its workers share. */
  place: string | null;
  nodes: ReportNode[];
}

export interface Grouping {
  /** `zone`, `subnet`, `none`, or `label:` and a key. Without it: the zone, else the subnet. */
  by?: string | null;
  /** How many groups are of use when the user did not ask for them. */
  most?: number;
}

export interface Groups {
  /** What the workers are grouped by. */
  by: string;
  upper: Group[];
  workers: Group[];
}

export const BY_LABEL = 'label:';

export const GROUP_TITLES: Record<Group['kind'], string> = {
  'load-balancer': 'Load balancers',
  'control-plane': 'Control plane',
  etcd: 'etcd',
  worker: 'Workers',
  unknown: 'Role not known',
  'one-of': 'One of the others',
};

const UPPER_KINDS = ['load-balancer', 'control-plane', 'etcd'] as const;
const MOST_UNASKED = 24;

function kindOf({ roles, oneOf }: ReportNode): Group['kind'] {
  if (oneOf) return 'one-of';
  if (roles.includes('control-plane')) return 'control-plane';
  if (roles.includes('worker')) return 'worker';
  return UPPER_KINDS.find((kind) => roles.includes(kind)) ?? 'unknown';
}

type PlaceOf = (node: ReportNode) => string | null;

const together = (nodes: ReportNode[]): Group[] => [{ kind: 'worker', place: null, nodes }];

/** Past the most that can be drawn, the smallest places share a group with the workers that have none. */
function byPlace(workers: ReportNode[], placeOf: PlaceOf): Group[] {
  const places = [...groupBy(workers, placeOf)].sort(([a], [b]) => compareNames(a, b));
  const largest = new Set(places.toSorted((a, b) => b[1].length - a[1].length).slice(0, MOST_GROUPS));
  const kept = places.filter((place) => largest.has(place));
  const placed = new Set(kept.flatMap(([, nodes]) => nodes));
  const others = workers.filter((node) => !placed.has(node));
  return [
    ...kept.map(([place, nodes]): Group => ({ kind: 'worker', place, nodes })),
    ...(others.length > 0 ? together(others) : []),
  ];
}

/** Looks up once for each length of mask, since there may be as many subnets as machines. */
function subnetFinder(hostSubnets: string[]): PlaceOf {
  const keyOf = ({ family, first }: Range, bits: number) =>
    `${family} ${bits} ${first >> BigInt((family === 4 ? 32 : 128) - bits)}`;
  const subnets = hostSubnets.map((cidr) => ({ cidr, range: toRange(cidr) }));
  const byKey = new Map(subnets.map(({ cidr, range }) => [keyOf(range, range.bits), cidr]));
  const lengths = unique(subnets.map(({ range }) => range.bits)).sort((a, b) => a - b);
  return ({ addresses: [address] }) => {
    const host = address && toRange(address);
    return (host && lengths.map((bits) => byKey.get(keyOf(host, bits))).find(isPresent)) || null;
  };
}

function placeFinder({ labels, network }: Report, by: string): PlaceOf {
  if (by === 'zone') return ({ zone }) => zone || null;
  if (by === 'subnet') return subnetFinder(network.hostSubnets);
  const label = labels?.find(({ key }) => BY_LABEL + key === by);
  const places = new Map(
    label?.values.flatMap(({ value, nodes }) => nodes.map((name) => [name, value || label.key])),
  );
  return ({ name }) => places.get(name) ?? null;
}

function groupWorkers(report: Report, workers: ReportNode[], { by, most = MOST_UNASKED }: Grouping) {
  if (by) return { by, groups: byPlace(workers, placeFinder(report, by)) };
  const usual = workers.some(({ zone }) => zone) ? 'zone' : 'subnet';
  const groups = byPlace(workers, placeFinder(report, usual));
  const places = groups.map(({ place }) => place).filter(isPresent);
  if (places.length < 2)
    return { by: usual, groups: [{ kind: 'worker' as const, place: places[0] ?? null, nodes: workers }] };
  // Rented servers each sit in a subnet of their own, and a frame around each would say nothing.
  const mostUseful = usual === 'zone' ? most : Math.min(most, Math.max(2, workers.length / 2));
  return groups.length > mostUseful ? { by: 'none', groups: together(workers) } : { by: usual, groups };
}

/** Every machine in exactly one group, in an order that depends only on role, place and name. */
export function groupMachines(report: Report, grouping: Grouping = {}): Groups {
  const byKind = groupBy(
    report.nodes.toSorted((a, b) => compareNames(a.name, b.name)),
    kindOf,
  );
  const { by, groups } = groupWorkers(report, byKind.get('worker') ?? [], grouping);
  const ofKind = (kind: Group['kind']): Group => ({ kind, place: null, nodes: byKind.get(kind) ?? [] });
  const isHeld = ({ nodes }: Group) => nodes.length > 0;
  return {
    by,
    upper: UPPER_KINDS.map(ofKind).filter(isHeld),
    workers: [...groups, ofKind('unknown'), ofKind('one-of')].filter(isHeld),
  };
}
