'use client';

import clsx from 'clsx';
import { BellOff, ChevronDown } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { Certainty, FindingBody } from './finding-body';
import { chainOf, NONE_OPEN, openFindingOf, rootsOf, symptomsOf } from './finding-tree';
import { MuteNotes } from './mute-notes';
import { UnconfirmedNote } from './unconfirmed-note';
import { useSelection } from '@/components/report/view-state';
import { ToneIcon } from '@/components/ui/tone';
import type { Finding } from '@/lib/checks/finding';
import { remarksOn } from '@/lib/report/outline';
import { count, formatNumber } from '@/lib/util/words';

const OPEN_BORDER = { error: 'border-error/50', warning: 'border-warning/50', info: 'border-accent/50' };

interface CardProps {
  finding: Finding;
  findings: Finding[];
  /** The one that is open, in the whole list. */
  opened: Finding | undefined;
}

function FindingCard({ finding, findings, opened }: CardProps) {
  const selection = useSelection();
  const card = useRef<HTMLElement>(null);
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
          {remarksOn(finding).map((remark) => (
            <span key={remark} className="mt-1 block text-[13px] font-medium">
              {remark}
            </span>
          ))}
        </span>
        <ChevronDown className={clsx('mt-0.5 size-4 shrink-0 text-muted', isOpen && 'rotate-180')} />
      </button>
      <UnconfirmedNote finding={finding} />
      {isOpen && <FindingBody finding={finding} />}
      <MuteNotes finding={finding} />
      {symptoms.length > 0 && (
        <div className="space-y-2 border-t px-3 py-2.5">
          <h3 className="caption">Explains {count(symptoms.length, 'symptom')}</h3>
          {showsSymptoms &&
            symptoms.map((symptom) => (
              <FindingCard key={symptom.id} finding={symptom} findings={findings} opened={opened} />
            ))}
        </div>
      )}
    </article>
  );
}

function MutedFindings({ findings, opened }: Omit<CardProps, 'finding'>) {
  const { openFinding } = useSelection();
  const [isAskedFor, setAskedFor] = useState(false);
  // A search or a link may lead straight to one of them.
  const holdsOpened = opened?.muted !== undefined;
  const isShown = isAskedFor || holdsOpened;

  function toggle() {
    setAskedFor(!isShown);
    if (holdsOpened) openFinding(NONE_OPEN);
  }

  return (
    <>
      <button
        type="button"
        aria-expanded={isShown}
        onClick={toggle}
        className="flex items-center gap-1.5 px-1 text-[13px] text-muted hover:text-ink"
      >
        <BellOff className="size-3.5" /> {formatNumber(findings.length)} muted
        <ChevronDown className={clsx('size-3.5', isShown && 'rotate-180')} />
      </button>
      {isShown &&
        rootsOf(findings).map((finding) => (
          <FindingCard key={finding.id} finding={finding} findings={findings} opened={opened} />
        ))}
    </>
  );
}

/** Causes in the order given, each with its symptoms beneath it. Muted ones are counted, and shown on request. */
export function FindingList({ findings: all }: { findings: Finding[] }) {
  const { finding: openId, openFinding } = useSelection();
  const findings = all.filter((finding) => !finding.muted);
  const muted = all.filter((finding) => finding.muted);
  const opened = openFindingOf(all, openId);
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
        <FindingCard key={finding.id} finding={finding} findings={findings} opened={opened} />
      ))}
      {muted.length > 0 && <MutedFindings findings={muted} opened={opened} />}
    </div>
  );
}
