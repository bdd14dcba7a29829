import { groupBy } from '@/lib/util/collections';
import { list } from '@/lib/util/words';
import { AREAS, type Change } from './diff';
import { printable } from './printable';

const SIGNS = { added: '+', removed: '-', changed: '~' };

function lineOf({ kind, nodes, what, before, after, finding }: Change): string {
  if (finding && kind !== 'changed') return `${SIGNS[kind]} ${finding.severity}: ${what}`;
  const subject = finding || nodes.length === 0 ? what : `${list(nodes, 6)}: ${what}`;
  return `${SIGNS[kind]} ${subject} ${kind === 'changed' ? `${before} → ${after}` : (after ?? before)}`;
}

export function renderDiff(changes: Change[]): string {
  const areas = [...groupBy(changes, ({ area }) => area)].map(([area, group]) =>
    [AREAS[area], ...group.map((change) => `  ${printable(lineOf(change))}`)].join('\n'),
  );
  return `${areas.join('\n\n') || 'Nothing changed.'}\n`;
}
