'use client';

import clsx from 'clsx';
import { ChevronDown } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { Certainty, FindingBody } from './finding-body';
import { chainOf, NONE_OPEN, openFindingOf, rootsOf, symptomsOf } from './finding-tree';
import { useSelection } from '@/components/report/view-state';
import { ToneIcon } from '@/components/ui/tone';
import type { Finding } from '@/lib/checks/finding';
import { count } from '@/lib/util/words';

const OPEN_BORDER = { error: 'border-error/50', warning: 'border-warning/50', info: 'border-accent/50' };

function FindingCard({ finding, findings }: { finding: Finding; findings: Finding[] }) {
  const selection = useSelection();
  const card = useRef<HTMLElement>(null);
  const opened = openFindingOf(findings, selection.finding);
  const isOpen = opened === finding;
  const symptoms = symptomsOf(findings, finding);
  const showsSymptoms = opened !== undefined && chainOf(findings, opened).includes(finding);

  const chosen = selection.finding === finding.id;
  useEffect(() => {
    if (chosen) card.current?.scrollIntoView({ block: 'nearest' });
  }, [chosen]);

  return (
    <article
      ref={card}
      data-finding={finding.check}
      className={clsx('scroll-my-3 rounded-xl border wrap-anywhere', isOpen && OPEN_BORDER[finding.severity])}
    >
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => selection.openFinding(isOpen ? NONE_OPEN : finding.id)}
        className={clsx('flex w-full gap-2 rounded-xl p-3 text-left', isOpen && 'pb-1.5')}
      >
        <ToneIcon tone={finding.severity} className="mt-0.5 size-4" />
        <span className="min-w-0 flex-1">
          <span className="block font-semibold">{finding.title}</span>
          <span className="mt-0.5 block text-[13px] text-muted">
            {finding.effect} {!isOpen && finding.certainty === 'likely' && <Certainty certainty="likely" />}
          </span>
        </span>
        <ChevronDown className={clsx('mt-0.5 size-4 shrink-0 text-muted', isOpen && 'rotate-180')} />
      </button>
      {isOpen && <FindingBody finding={finding} />}
      {symptoms.length > 0 && (
        <div className="space-y-2 border-t px-3 py-2.5">
          <h3 className="caption">Explains {count(symptoms.length, 'symptom')}</h3>
          {showsSymptoms &&
            symptoms.map((symptom) => <FindingCard key={symptom.id} finding={symptom} findings={findings} />)}
        </div>
      )}
    </article>
  );
}

/** Causes in the order given, each with its symptoms beneath it. */
export function FindingList({ findings }: { findings: Finding[] }) {
  const { finding: openId, openFinding } = useSelection();
  const roots = rootsOf(findings);
  return (
    <div className="space-y-2.5 empty:hidden">
      {/* An open finding can fill the panel, and hide that there are others. */}
      {roots.length > 1 && (
        <div className="flex items-baseline justify-between px-1">
          <h3 className="caption">{count(roots.length, 'finding')}, most important first</h3>
          {openId !== NONE_OPEN && (
            <button type="button" className="text-link text-xs" onClick={() => openFinding(NONE_OPEN)}>
              List all
            </button>
          )}
        </div>
      )}
      {roots.map((finding) => (
        <FindingCard key={finding.id} finding={finding} findings={findings} />
      ))}
    </div>
  );
}
