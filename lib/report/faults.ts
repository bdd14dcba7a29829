/** A finding's id may name its first node, and so change when another node joins or leaves it. A fault's key does not. */
import { groupBy } from '@/lib/util/collections';
import { list } from '@/lib/util/words';
import type { BriefFinding } from './verdict';

/** One finding on one of its nodes, or on none if it has none. */
export interface Fault {
  key: string;
  finding: BriefFinding;
  node?: string;
}

export function faultsOf(finding: BriefFinding): Fault[] {
  const { id, nodes } = finding;
  if (nodes.length === 0) return [{ key: id, finding }];
  const kind = `${id}:`.replace(`:${nodes[0]}:`, ':');
  return nodes.map((node) => ({ key: `${kind} ${node}`, finding, node }));
}

export function without(faults: Fault[], others: Fault[]): Fault[] {
  const keys = new Set(others.map(({ key }) => key));
  return faults.filter(({ key }) => !keys.has(key));
}

/** The faults as findings again. One that keeps only some of its nodes says which, as in "(new on w2)". */
export function regrouped(faults: Fault[], partly: 'new' | 'only'): BriefFinding[] {
  return [...groupBy(faults, ({ finding }) => finding)].map(([finding, own]) => {
    const nodes = own.flatMap(({ node }) => node ?? []);
    const which = nodes.length < finding.nodes.length ? ` (${partly} on ${list(nodes)})` : '';
    return { ...finding, nodes, title: finding.title + which };
  });
}
