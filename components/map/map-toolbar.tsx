import { Maximize, Minus, Plus } from 'lucide-react';
import { GroupPicker } from './group-picker';
import { ZOOM_STEP } from './viewport';
import { LINK_STATES } from '@/components/nodes/link-state';
import { ProblemsToggle } from '@/components/nodes/problems-toggle';
import { Button } from '@/components/ui/button';

const BROKEN = { className: 'stroke-error stroke-2 fill-error', dashes: '6 3' };

/** `mark` is a path that is filled on top of the line. */
const LEGEND: { word: string; meaning: string; className: string; dashes?: string; mark?: string }[] = [
  {
    word: 'measured',
    meaning: LINK_STATES.measured.meaning,
    className: 'stroke-ok stroke-2 fill-ok',
    mark: 'M0 5a3 3 0 1 0 6 0a3 3 0 1 0-6 0M18 5a3 3 0 1 0 6 0a3 3 0 1 0-6 0',
  },
  { word: 'agrees', meaning: LINK_STATES.agrees.meaning, className: 'stroke-wire' },
  { word: 'broken', meaning: LINK_STATES.broken.meaning, ...BROKEN },
  { word: 'lost one way', meaning: 'The arrow is the way that is lost', ...BROKEN, mark: 'M8 0l10 5-10 5z' },
  { word: 'unknown', meaning: LINK_STATES.unknown.meaning, className: 'stroke-muted', dashes: '2 3' },
];

interface Props {
  canvas: { zoomBy: (factor: number) => void; fit: () => void } | null;
  note: string | null;
  /** Null where there are too few machines for it to matter. */
  groupedBy: string | null;
}

export function MapToolbar({ canvas, note, groupedBy }: Props) {
  return (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-2 px-5 pb-2.5 text-xs text-muted">
      <ul aria-label="Legend" className="flex flex-wrap gap-x-4">
        {LEGEND.map(({ word, meaning, className, dashes, mark }) => (
          <li key={word} title={meaning} className="flex items-center gap-1.5">
            <svg aria-hidden width="24" height="10" className={className}>
              <path d="M0 5h24" strokeDasharray={dashes} />
              {mark && <path d={mark} stroke="none" />}
            </svg>
            {word}
          </li>
        ))}
      </ul>
      {note && <p>{note}</p>}
      <div className="ml-auto flex flex-wrap gap-1.5 text-ink">
        {groupedBy && <GroupPicker value={groupedBy} />}
        <ProblemsToggle />
        <Button aria-label="Zoom out" onClick={() => canvas?.zoomBy(1 / ZOOM_STEP)}>
          <Minus />
        </Button>
        <Button aria-label="Zoom in" onClick={() => canvas?.zoomBy(ZOOM_STEP)}>
          <Plus />
        </Button>
        <Button onClick={() => canvas?.fit()}>
          <Maximize />
          Fit
        </Button>
      </div>
    </div>
  );
}
