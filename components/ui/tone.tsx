import clsx from 'clsx';
import { CircleCheck, CircleHelp, CircleX, Info, TriangleAlert } from 'lucide-react';

export type Tone = 'error' | 'warning' | 'info' | 'unknown' | 'ok';

export const TONES = {
  error: { Icon: CircleX, word: 'Error', text: 'text-error', fill: 'bg-error-soft' },
  warning: { Icon: TriangleAlert, word: 'Warning', text: 'text-warning', fill: 'bg-warning-soft' },
  info: { Icon: Info, word: 'Note', text: 'text-accent', fill: 'bg-accent-soft' },
  unknown: { Icon: CircleHelp, word: 'Unknown', text: 'text-muted', fill: 'bg-inset' },
  ok: { Icon: CircleCheck, word: 'Fine', text: 'text-ok', fill: 'bg-ok-soft' },
} as const;

export function ToneIcon({ tone, className = 'size-4' }: { tone: Tone; className?: string }) {
  const { Icon, word, text } = TONES[tone];
  return <Icon role="img" aria-label={word} className={clsx('shrink-0', text, className)} />;
}

/** A state, told by icon and word as well as colour. */
export function StateLabel({ tone, children }: { tone: Tone; children: React.ReactNode }) {
  const { Icon, text } = TONES[tone];
  return (
    <span className={clsx('inline-flex items-center gap-1.5 whitespace-nowrap', text)}>
      <Icon aria-hidden className="size-3.5 shrink-0" />
      {children}
    </span>
  );
}
