import clsx from 'clsx';
import { Check, CircleHelp, Equal, X } from 'lucide-react';
import type { Link } from '@/lib/report/links';

export const WORST_FIRST = ['broken', 'unknown', 'measured', 'agrees'] as const;

export const LINK_STATES = {
  measured: { Icon: Check, text: 'text-ok', meaning: 'Probes show that it carries pods’ packets' },
  agrees: {
    Icon: Equal,
    text: 'text-muted',
    meaning: 'The settings at both ends match, and no more is proved',
  },
  broken: { Icon: X, text: 'text-error', meaning: 'A finding says why' },
  unknown: { Icon: CircleHelp, text: 'text-muted', meaning: 'The evidence cannot tell' },
} as const;

export function LinkState({ state }: Pick<Link, 'state'>) {
  const { Icon, text } = LINK_STATES[state];
  return (
    <span className={clsx('inline-flex items-center gap-1.5 whitespace-nowrap', text)}>
      <Icon aria-hidden className="size-3.5 shrink-0" strokeWidth={2.5} />
      {state}
    </span>
  );
}
