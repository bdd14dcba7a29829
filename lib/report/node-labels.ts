import type { Machine } from '@/lib/topology/machines';
import { groupBy } from '@/lib/util/collections';
import { compareNames } from '@/lib/util/words';
import type { NodeLabel } from './report';

/** The map can draw no more groups than this. */
export const MOST_GROUPS = 128;
/** Feature discovery alone puts a hundred labels on a node. */
const MOST_LABELS = 16;

/** The report has the zone already, and the others repeat newer labels. */
const REPEATED = /^(topology\.kubernetes\.io\/zone$|(failure-domain\.)?beta\.kubernetes\.io\/)/;

const isDiscovered = (key: string) => Number(key.startsWith('feature.node.kubernetes.io/'));

function holdersByLabel(workers: Machine[]): Map<string, { name: string; value: string }[]> {
  const holders = new Map<string, { name: string; value: string }[]>();
  for (const { name, node } of workers) {
    for (const [key, value] of Object.entries(node?.labels ?? {})) {
      if (!holders.has(key)) holders.set(key, []);
      holders.get(key)?.push({ name, value });
    }
  }
  return holders;
}

/** The labels that part the workers into groups: not those that all share, nor those that name each one. */
export function describeLabels(machines: readonly Machine[]): NodeLabel[] | undefined {
  const workers = machines.filter(({ node, roles }) => node?.labels && !roles.has('control-plane'));
  const labels = [...holdersByLabel(workers)]
    .map(([key, holders]) => ({ key, held: holders.length, sides: groupBy(holders, ({ value }) => value) }))
    .filter(({ key, held, sides: { size } }) => {
      const groups = size + Number(held < workers.length);
      return !REPEATED.test(key) && groups > 1 && groups <= MOST_GROUPS && size < held;
    })
    .sort(
      (a, b) => isDiscovered(a.key) - isDiscovered(b.key) || b.held - a.held || compareNames(a.key, b.key),
    )
    .slice(0, MOST_LABELS)
    .map(({ key, sides }) => ({
      key,
      values: [...sides]
        .map(([value, holders]) => ({ value, nodes: holders.map(({ name }) => name) }))
        .sort((a, b) => compareNames(a.value, b.value)),
    }));
  return labels.length > 0 ? labels : undefined;
}
