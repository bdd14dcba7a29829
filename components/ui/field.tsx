import type { ReactNode } from 'react';

export const INPUT = 'h-8 max-w-full rounded-lg border border-edge bg-surface px-2 text-[13px] text-ink';

/** A control under its label. */
export function Field({ label, children }: { label: string; children: ReactNode }) {
  return (
    <label className="flex min-w-0 flex-col gap-1 text-xs text-muted">
      {label}
      {children}
    </label>
  );
}
