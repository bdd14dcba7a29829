import clsx from 'clsx';
import type { ComponentProps } from 'react';

/** Also for a link that looks like a button. */
export const buttonStyle = (primary = false): string =>
  clsx(
    'inline-flex h-8 items-center gap-1.5 rounded-lg border px-2.5 text-[13px] font-medium whitespace-nowrap disabled:opacity-60',
    'aria-pressed:border-accent aria-pressed:bg-accent-soft aria-pressed:text-accent [&>svg]:size-3.5 [&>svg]:shrink-0',
    primary ? 'border-ink bg-ink text-surface' : 'border-edge bg-surface hover:bg-inset',
  );

export function Button({ primary, className, ...props }: ComponentProps<'button'> & { primary?: boolean }) {
  return <button type="button" className={clsx(buttonStyle(primary), className)} {...props} />;
}
