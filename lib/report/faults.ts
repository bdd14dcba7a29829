/** A finding's id may name its first node, and so change when another node joins or leaves it. A fault's key does not. */
import { groupBy } from '@/lib/util/collections';
import { list } from '@/lib/util/words';
import type { BriefFinding } from './verdict';

/** One finding on one of its nodes, or on none if it has none. */
export interface Fault<F extends BriefFinding = BriefFinding> {
  key: string;
  finding: F;
  node?: string;
}

/** Ends the id of the unconfirmed part of a finding, where another part has that id. */
export const PART_MARK = '+';

const SOME_NODES = / \((?:new|only) on [^()]*\)$/;

export function faultsOf<F extends BriefFinding>(finding: F): Fault<F>[] {
  const [id = ''] = finding.id.split(PART_MARK);
  const { nodes } = finding;
  if (nodes.length === 0) return [{ key: id, finding }];
  const kind = `${id}:`.replace(`:${nodes[0]}:`, ':');
  return nodes.map((node) => ({ key: `${kind} ${node}`, finding, node }));
}

export function without<T extends Fault>(faults: T[], others: Fault[]): T[] {
  const keys = new Set(others.map(({ key }) => key));
  return faults.filter(({ key }) => !keys.has(key));
}

/** Whether one of `successors` carries a fault on under another key, as when a certificate that was expiring has expired. */
export function succeededBy(successors: Fault[]): (fault: Fault) => boolean {
  const nodesByCheck = new Map(
    [...groupBy(successors, ({ finding }) => finding.check)].map(([check, own]) => [
      check,
      new Set(own.map(({ node }) => node)),
    ]),
  );
  return ({ finding, node }) => {
    const nodes = nodesByCheck.get(finding.check);
    return nodes !== undefined && (node === undefined || nodes.has(node) || nodes.has(undefined));
  };
}

/** The faults of `before` that `after` no longer has in any form. */
export function endedAmong<T extends Fault>(before: T[], after: Fault[]): T[] {
  const isSucceeded = succeededBy(without(after, before));
  return without(before, after).filter((fault) => !isSucceeded(fault));
}

/** The faults as findings again. One that keeps only some of its nodes says which, as in "(new on w2)". */
export function regrouped<F extends BriefFinding>(faults: Fault<F>[], partly: 'new' | 'only'): F[] {
  return [...groupBy(faults, ({ finding }) => finding)].map(([finding, own]) => {
    const nodes = own.flatMap(({ node }) => node ?? []);
    if (nodes.length === finding.nodes.length) return finding;
    return {
      ...finding,
      nodes,
      title: `${finding.title.replace(SOME_NODES, '')} (${partly} on ${list(nodes)})`,
    };
  });
}
