import clsx from 'clsx';
import { Plus } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { ClusterSwitcher } from './cluster-switcher';
import { buttonStyle } from '@/components/ui/button';

export function Wordmark() {
  return (
    <span className="flex items-center gap-1.5 text-base font-semibold tracking-tight">
      <svg aria-hidden viewBox="4 0 16 24" className="h-5 fill-accent">
        <path d="M11 1h2v8h-2zM8 9h8l2 4-6 10-6-10z" />
      </svg>
      Plumbline
    </span>
  );
}

/** `showing` names what is on the page, for the switcher. */
export function TopBar({ showing, children }: { showing?: string; children?: ReactNode }) {
  return (
    <header className="flex min-h-13 shrink-0 flex-wrap items-center gap-x-4 border-b px-5">
      <Link href="/" prefetch={false} className="py-3">
        <Wordmark />
      </Link>
      <ClusterSwitcher showing={showing} />
      {children}
    </header>
  );
}

/** A page of prose. The start page takes evidence itself, and needs no way there. */
export function TextPage({ isStart = false, children }: { isStart?: boolean; children: ReactNode }) {
  return (
    <div className="flex min-h-dvh flex-col bg-ground [&>header]:bg-surface">
      <TopBar>
        {!isStart && (
          <Link href="/start" prefetch={false} className={clsx(buttonStyle(true), 'ml-auto')}>
            <Plus /> Add evidence
          </Link>
        )}
      </TopBar>
      <main className="mx-auto flex w-full max-w-3xl flex-1 flex-col gap-5 px-5 py-10">{children}</main>
    </div>
  );
}
