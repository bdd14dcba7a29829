import clsx from 'clsx';
import type { ReactNode } from 'react';
import { ToneIcon, TONES, type Tone } from './tone';

export function Notice({
  tone,
  children,
  className,
}: {
  tone: Tone;
  children: ReactNode;
  className?: string;
}) {
  return (
    <div
      role={tone === 'error' ? 'alert' : 'note'}
      className={clsx('flex gap-2 rounded-lg px-3 py-2 text-[13px]', TONES[tone].fill, className)}
    >
      <ToneIcon tone={tone} className="mt-0.5 size-4" />
      <div className="min-w-0 flex-1 wrap-anywhere">{children}</div>
    </div>
  );
}

/** Fills a space that has nothing else to show, and says why. */
export function Placeholder({
  icon,
  title,
  children,
}: {
  icon: ReactNode;
  title: string;
  children?: ReactNode;
}) {
  return (
    <div className="m-auto flex max-w-lg flex-col items-center gap-2 px-6 py-16 text-center text-muted [&>svg]:size-7">
      {icon}
      <h2 className="text-base font-semibold wrap-anywhere text-ink">{title}</h2>
      {children}
    </div>
  );
}
