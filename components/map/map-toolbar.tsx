import { Maximize, Minus, Plus } from 'lucide-react';
import type { MapCanvas } from './map-canvas';
import { ProblemsToggle } from '@/components/nodes/problems-toggle';
import { Button } from '@/components/ui/button';

const ZOOM_STEP = 1.4;

const LEGEND = [
  { word: 'agrees', meaning: 'The settings at both ends match', className: 'stroke-wire' },
  { word: 'broken', meaning: 'A finding says why', className: 'stroke-error stroke-2', dashes: '6 3' },
  { word: 'unknown', meaning: 'The evidence cannot tell', className: 'stroke-muted', dashes: '2 3' },
];

export function MapToolbar({ canvas, note }: { canvas: MapCanvas | null; note: string | null }) {
  return (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-2 px-5 pb-2.5 text-xs text-muted">
      <ul aria-label="Legend" className="flex gap-4">
        {LEGEND.map(({ word, meaning, className, dashes }) => (
          <li key={word} title={meaning} className="flex items-center gap-1.5">
            <svg aria-hidden width="24" height="4">
              <path d="M0 2h24" className={className} strokeDasharray={dashes} />
            </svg>
            {word}
          </li>
        ))}
      </ul>
      {note && <p>{note}</p>}
      <div className="ml-auto flex gap-1.5 text-ink">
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
