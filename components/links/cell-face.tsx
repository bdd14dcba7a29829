import clsx from 'clsx';
import { Undo2 } from 'lucide-react';
import { formatLoss, formatRtt, type Cell, type PairCell, type Tally } from './cells';
import { LINK_STATES, LinkState } from '@/components/nodes/link-state';
import type { Link } from '@/lib/report/links';
import { formatNumber } from '@/lib/util/words';

const FILLS: Record<Link['state'], string> = {
  measured: 'bg-ok-soft text-ok',
  agrees: 'bg-ground text-muted',
  broken: 'bg-error text-surface',
  unknown: 'border border-dashed border-edge text-muted',
};
const PARTLY_BROKEN = 'bg-error-soft text-error';

const compact = new Intl.NumberFormat('en', { notation: 'compact' });

const losesOnlyReplies = ({ link, to }: PairCell): boolean => link.lost?.from === to;

export function fillOf(cell: Cell): string {
  if (cell.kind === 'pair') return losesOnlyReplies(cell) ? PARTLY_BROKEN : FILLS[cell.link.state];
  const [worst, next] = cell.kind === 'group' ? cell.tally : [];
  if (!worst) return 'text-edge';
  return worst.state === 'broken' && next ? PARTLY_BROKEN : FILLS[worst.state];
}

/** A round trip beside a link that is broken or in doubt would read as a pass. */
function figureOf(cell: PairCell, roomy: boolean): string | undefined {
  const { link, pings } = cell;
  if (link.lost && roomy) return losesOnlyReplies(cell) ? 'replies lost' : 'lost this way';
  if (link.state === 'unknown' || !pings) return undefined;
  if (pings.loss) return formatLoss(pings.loss) + (roomy ? ' lost' : '');
  if (link.state === 'broken' || pings.rttMs === undefined) return undefined;
  return formatRtt(pings.rttMs) + (roomy ? ' ms' : '');
}

function PairFace({ cell, roomy }: { cell: PairCell; roomy: boolean }) {
  const Icon = losesOnlyReplies(cell) ? Undo2 : LINK_STATES[cell.link.state].Icon;
  return (
    <>
      <Icon aria-hidden className="size-3.5" strokeWidth={2.5} />
      {figureOf(cell, roomy)}
    </>
  );
}

function GroupFace({ tally, roomy }: { tally: Tally; roomy: boolean }) {
  return tally.slice(0, roomy ? undefined : 1).map(({ state, links }, index) => {
    const { Icon, text } = LINK_STATES[state];
    return (
      <span
        key={state}
        className={clsx('flex items-center', roomy ? 'gap-1' : 'flex-col', index > 0 && text)}
      >
        <Icon aria-hidden className="size-3.5" strokeWidth={2.5} />
        {roomy ? formatNumber(links) : compact.format(links)}
      </span>
    );
  });
}

export function CellFace({ cell, roomy }: { cell: Cell; roomy: boolean }) {
  if (cell.kind === 'pair') return <PairFace cell={cell} roomy={roomy} />;
  return cell.kind === 'group' ? <GroupFace tally={cell.tally} roomy={roomy} /> : '·';
}

export function MatrixLegend() {
  return (
    <ul aria-label="Legend" className="flex flex-wrap gap-x-4 gap-y-1 text-xs text-muted">
      {(['measured', 'agrees', 'broken', 'unknown'] as const).map((state) => (
        <li key={state} title={LINK_STATES[state].meaning} className="flex">
          <LinkState state={state} />
        </li>
      ))}
      <li className="flex items-center gap-1.5 text-error">
        <Undo2 aria-hidden className="size-3.5" strokeWidth={2.5} /> broken on the way back
      </li>
      <li>Between two nodes: the round trip in ms, or the share lost. For a group: how many links.</li>
    </ul>
  );
}
