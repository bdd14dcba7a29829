import { diffReports, type Change } from '@/lib/report/diff';
import type { Report, ReportNode } from '@/lib/report/report';

export type Mark = Change['kind'];

/** How the report on show differs from another. */
export interface Comparison {
  before: Report;
  changes: Change[];
  /** By machine. One that did not change has none. */
  marks: ReadonlyMap<string, Mark>;
  /** The machines that only `before` has. */
  removed: ReportNode[];
}

function missingFrom(report: Report, nodes: ReportNode[]): ReportNode[] {
  const names = new Set(report.nodes.map(({ name }) => name));
  return nodes.filter(({ name }) => !names.has(name));
}

/** A finding that spreads to one more machine changes nothing for those that it already blamed. */
function machinesTouched({ finding, nodes }: Change, reports: Report[]): string[] {
  if (!finding) return nodes;
  const [was, is] = reports.map(({ findings }) => findings.find(({ id }) => id === finding.id));
  if (!was || !is || was.severity !== is.severity) return nodes;
  const [blamedBefore, blamedAfter] = [new Set(was.nodes), new Set(is.nodes)];
  return nodes.filter((name) => blamedBefore.has(name) !== blamedAfter.has(name));
}

export function compareReports(before: Report, after: Report): Comparison {
  const changes = diffReports(before, after);
  const removed = missingFrom(after, before.nodes);
  const marks = new Map<string, Mark>();
  for (const name of changes.flatMap((change) => machinesTouched(change, [before, after])))
    marks.set(name, 'changed');
  for (const { name } of missingFrom(before, after.nodes)) marks.set(name, 'added');
  for (const { name } of removed) marks.set(name, 'removed');
  return { before, changes, marks, removed };
}
