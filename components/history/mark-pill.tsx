import clsx from 'clsx';
import type { Mark } from '@/components/report/comparison';

export const MARKS = {
  added: { word: 'Added', fill: 'bg-ok', ring: 'ring-ok' },
  changed: { word: 'Changed', fill: 'bg-accent', ring: 'ring-accent' },
  removed: { word: 'Removed', fill: 'bg-muted', ring: 'ring-muted' },
} as const;

export function MarkPill({ mark, className }: { mark: Mark; className?: string }) {
  const { word, fill } = MARKS[mark];
  return (
    <span
      className={clsx(
        'shrink-0 rounded-full px-1.5 text-[11px] leading-4 font-semibold text-surface',
        fill,
        className,
      )}
    >
      {word}
    </span>
  );
}
