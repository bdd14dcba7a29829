import { contains, toRange } from '@/lib/net/range';
import type { Report, ReportNode } from '@/lib/report/report';
import { groupBy, isPresent, unique } from '@/lib/util/collections';
import { compareNames } from '@/lib/util/words';

export interface Group {
  kind: 'load-balancer' | 'control-plane' | 'etcd' | 'worker' | 'unknown';
  /** The zone or subnet that its workers share. */
  place: string | null;
  nodes: ReportNode[];
}

export const GROUP_TITLES: Record<Group['kind'], string> = {
  'load-balancer': 'Load balancers',
  'control-plane': 'Control plane',
  etcd: 'etcd',
  worker: 'Workers',
  unknown: 'Role not known',
};

const UPPER_KINDS = ['load-balancer', 'control-plane', 'etcd'] as const;
const MOST_GROUPS = 24;

function kindOf({ roles }: ReportNode): Group['kind'] {
  if (roles.includes('control-plane')) return 'control-plane';
  if (roles.includes('worker')) return 'worker';
  return UPPER_KINDS.find((kind) => roles.includes(kind)) ?? 'unknown';
}

function byPlace(workers: ReportNode[], placeOf: (node: ReportNode) => string | null): Group[] {
  const places = unique(workers.map(placeOf).filter(isPresent));
  if (places.length < 2) return [{ kind: 'worker', place: places[0] ?? null, nodes: workers }];
  return [...groupBy(workers, (node) => placeOf(node) ?? '')]
    .map(([place, nodes]): Group => ({ kind: 'worker', place: place || null, nodes }))
    .sort((a, b) => Number(!a.place) - Number(!b.place) || compareNames(a.place ?? '', b.place ?? ''));
}

function groupWorkers(workers: ReportNode[], hostSubnets: string[]): Group[] {
  const subnets = hostSubnets.map((cidr) => ({ cidr, range: toRange(cidr) }));
  const subnetOf = ({ addresses: [address] }: ReportNode) => {
    const host = address && toRange(address);
    return (host && subnets.find(({ range }) => contains(range, host))?.cidr) || null;
  };
  const zoned = workers.some(({ zone }) => zone);
  const groups = byPlace(workers, zoned ? ({ zone }) => zone : subnetOf);
  // Rented servers each sit in a subnet of their own, and a frame around each would say nothing.
  const mostUseful = zoned ? MOST_GROUPS : Math.min(MOST_GROUPS, Math.max(2, workers.length / 2));
  return groups.length > mostUseful ? [{ kind: 'worker', place: null, nodes: workers }] : groups;
}

/** Every machine in exactly one group, in an order that depends only on role, place and name. */
export function groupMachines({ nodes, network }: Report): { upper: Group[]; workers: Group[] } {
  const byKind = groupBy(
    nodes.toSorted((a, b) => compareNames(a.name, b.name)),
    kindOf,
  );
  const [workers, unknown] = [byKind.get('worker'), byKind.get('unknown')];
  const roleless: Group[] = unknown ? [{ kind: 'unknown', place: null, nodes: unknown }] : [];
  return {
    upper: UPPER_KINDS.map((kind) => ({ kind, place: null, nodes: byKind.get(kind) ?? [] })).filter(
      (group) => group.nodes.length > 0,
    ),
    workers: [...(workers ? groupWorkers(workers, network.hostSubnets) : []), ...roleless],
  };
}
