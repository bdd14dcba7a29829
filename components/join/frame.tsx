'use client';

import { ArrowLeft } from 'lucide-react';
import Link from 'next/link';
import { useEffect, useRef, type ReactNode } from 'react';
import { STEP_TITLES } from './steps';
import { pagePath } from '@/components/api/queries';
import { TopBar } from '@/components/shell/top-bar';
import { Button, buttonStyle } from '@/components/ui/button';
import type { JoinStep } from '@/lib/join/types';

export function JoinFrame({ cluster, children }: { cluster?: string; children: ReactNode }) {
  return (
    <div className="flex min-h-dvh flex-col bg-ground [&>header]:bg-surface">
      <TopBar showing={cluster}>
        {cluster && (
          <Link href={pagePath('clusters', cluster)} prefetch={false} className={`${buttonStyle()} ml-auto`}>
            <ArrowLeft /> Dashboard
          </Link>
        )}
      </TopBar>
      <main className="mx-auto flex w-full max-w-4xl flex-1 flex-col gap-4 px-5 py-7 text-[13px]">
        {children}
      </main>
    </div>
  );
}

export function Heading({ title, about, children }: { title: string; about: string; children?: ReactNode }) {
  return (
    <header className="flex flex-wrap items-center gap-x-4 gap-y-2">
      <div className="min-w-0 flex-1 basis-64 wrap-anywhere">
        <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
        <p className="text-muted">{about}</p>
      </div>
      {children}
    </header>
  );
}

interface NavProps {
  steps: JoinStep[];
  current: JoinStep;
  open: JoinStep[];
  onStep?: (step: JoinStep) => void;
}

export function StepNav({ steps, current, open, onStep }: NavProps) {
  return (
    <nav aria-label="Steps" className="flex flex-wrap gap-1">
      {steps.map((step, index) => (
        <button
          key={step}
          type="button"
          aria-current={step === current ? 'step' : undefined}
          disabled={step !== current && !open.includes(step)}
          onClick={() => onStep?.(step)}
          className="group flex items-center gap-1.5 rounded-lg py-1.5 pr-2.5 pl-1.5 font-medium enabled:hover:bg-inset disabled:font-normal disabled:text-muted aria-[current]:bg-accent-soft aria-[current]:text-accent"
        >
          <span
            aria-hidden
            className="grid size-5 place-items-center rounded-full border border-edge text-[11px] group-disabled:border-dashed group-aria-[current]:border-accent group-aria-[current]:bg-accent group-aria-[current]:text-surface"
          >
            {index + 1}
          </span>
          {STEP_TITLES[step]}
        </button>
      ))}
    </nav>
  );
}

export function StepCard({ step, title, children }: { step: JoinStep; title: string; children: ReactNode }) {
  const heading = useRef<HTMLHeadingElement>(null);
  // The button that led here is gone, and may have been far down the page.
  useEffect(() => {
    heading.current?.focus({ preventScroll: true });
    scrollTo({ top: 0 });
  }, [step]);
  return (
    <section data-step={step} className="space-y-4 rounded-xl border bg-surface p-5 **:scroll-mb-20">
      <h2 ref={heading} tabIndex={-1} className="text-[15px] font-semibold wrap-anywhere outline-none">
        {title}
      </h2>
      {children}
    </section>
  );
}

/** It stays in sight under a long list. The card's scroll margins keep the focus from hiding behind it. */
export function StepActions({ onBack, children }: { onBack?: () => void; children?: ReactNode }) {
  return (
    <div className="sticky bottom-0 -mx-5 -mb-5 flex flex-wrap items-center justify-end gap-2 rounded-b-xl border-t bg-surface px-5 py-3">
      {onBack && (
        <Button className="mr-auto" onClick={onBack}>
          Back
        </Button>
      )}
      {children}
    </div>
  );
}
