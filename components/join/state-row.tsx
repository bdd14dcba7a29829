import clsx from 'clsx';
import { CircleDashed, CircleMinus, type LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { TONES } from '@/components/ui/tone';

/** How a state is shown: by icon and word as well as colour. */
export interface Look {
  Icon: LucideIcon;
  word: string;
  text: string;
}

/** The states that a stage of the join and a step of a replacement share. */
export const PROGRESS_LOOKS = {
  waiting: { Icon: CircleDashed, word: 'Waiting', text: 'text-muted' },
  done: { ...TONES.ok, word: 'Done' },
  failed: { ...TONES.error, word: 'Failed' },
  skipped: { Icon: CircleMinus, word: 'Skipped', text: 'text-muted' },
} satisfies Record<string, Look>;

export function StateWord({ Icon, word, text }: Look) {
  return (
    <span
      className={clsx('inline-flex items-center gap-1.5 text-[13px] font-medium whitespace-nowrap', text)}
    >
      <Icon aria-hidden className="size-4 shrink-0" />
      {word}
    </span>
  );
}

export function StateList(props: ComponentProps<'ol'>) {
  return <ol className="divide-y rounded-xl border" {...props} />;
}

interface Props extends ComponentProps<'li'> {
  look: Look;
  title: string;
  detail: string;
  aside?: ReactNode;
}

export function StateRow({ look, title, detail, aside, children, ...props }: Props) {
  return (
    <li className="grid grid-cols-[6rem_minmax(0,1fr)_auto] items-start gap-x-3 px-3 py-2" {...props}>
      <StateWord {...look} />
      <div className="flex flex-wrap gap-x-3 wrap-anywhere">
        <h3 className="font-semibold">{title}</h3>
        {detail && <p className="text-muted">{detail}</p>}
      </div>
      <span className="text-xs text-muted">{aside}</span>
      <div className="col-span-full mt-2 mb-1 space-y-3 empty:hidden">{children}</div>
    </li>
  );
}
