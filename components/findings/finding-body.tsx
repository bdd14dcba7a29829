'use client';

import clsx from 'clsx';
import { BellOff, Save, TriangleAlert } from 'lucide-react';
import { useState } from 'react';
import { CheckLink, useIsLoggedIn } from './check-link';
import { MuteForm } from './mute-form';
import { useDestination } from '@/components/evidence/destination';
import { ReadAgain } from '@/components/evidence/read-again';
import { ReadingLink } from '@/components/guides/reading-link';
import { NodeLink } from '@/components/nodes/node-link';
import { OriginLine } from '@/components/report/origin';
import { useReportHome } from '@/components/report/report-context';
import { CappedList } from '@/components/ui/capped-list';
import { Command } from '@/components/ui/command';
import { Notice } from '@/components/ui/notice';
import { ForOperators } from '@/components/ui/role';
import { Section } from '@/components/ui/section';
import { settleApart, type Compared, type Finding } from '@/lib/checks/finding';
import type { Quote } from '@/lib/topology/quote';
import { HARMS, type Fix, type FixStep } from '@/lib/knowledge/fix';

export function Certainty({ certainty }: Pick<Finding, 'certainty'>) {
  return (
    <span className="rounded bg-inset px-1.5 py-px text-[11px] font-medium whitespace-nowrap text-muted">
      {certainty}
    </span>
  );
}

/** A flag that wraps after its hyphens reads as another word. */
const withWholeFlags = (text: string) =>
  text.split(/(--[a-z][\w=-]*)/).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <code key={index} className="inline-block text-xs">
        {part}
      </code>
    ),
  );

function Mark({ harm }: Pick<FixStep, 'harm'>) {
  const Icon = harm ? TriangleAlert : Save;
  return (
    <strong
      className={clsx(
        'mr-1 rounded px-1.5 py-0.5 text-xs font-semibold whitespace-nowrap',
        harm ? 'bg-error-soft text-error' : 'bg-inset',
      )}
    >
      <Icon aria-hidden className="mr-1 inline size-3.5 align-text-bottom" />
      {harm ? HARMS[harm] : 'Backup'}
    </strong>
  );
}

export function Step({ text, command, on, harm, backup }: FixStep) {
  return (
    <div className="space-y-1">
      <p>
        {(harm ?? backup) && <Mark harm={harm} />} {withWholeFlags(text)}
      </p>
      {on && <p className="text-xs text-muted">Run on {on}</p>}
      {command && <Command text={command} />}
    </div>
  );
}

function Comparison({ rows }: { rows: Compared[] }) {
  return (
    <dl className="grid grid-cols-[fit-content(45%)_1fr] gap-x-4 gap-y-1">
      {rows.map(({ label, value, note, wrong }, index) => (
        <div key={index} className="contents">
          <dt className="text-muted">{label}</dt>
          <dd className="flex flex-wrap items-baseline gap-x-3">
            <span className={clsx('font-mono text-xs', wrong && 'font-semibold text-error')}>
              {value}
              {wrong && <span className="sr-only"> (wrong)</span>}
            </span>
            {note && <span className="text-xs text-muted">{note}</span>}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Marked({ text, mark }: Pick<Quote, 'text' | 'mark'>) {
  const at = mark ? text.lastIndexOf(mark) : -1;
  if (!mark || at < 0) return text;
  return (
    <>
      {text.slice(0, at)}
      <mark className="rounded-sm bg-amber-400/35 text-ink">{mark}</mark>
      {text.slice(at + mark.length)}
    </>
  );
}

export function Quotation({ quote }: { quote: Quote }) {
  return (
    <figure className="space-y-0.5 rounded-lg bg-inset px-2.5 py-1.5">
      <figcaption>
        <OriginLine origin={quote.origin} subject={quote.subject} />
      </figcaption>
      <blockquote className="font-mono text-xs whitespace-pre-wrap">
        <Marked text={quote.text} mark={quote.mark} />
      </blockquote>
    </figure>
  );
}

export function Steps({ steps }: { steps: FixStep[] }) {
  return (
    <ol className={clsx('space-y-2.5', steps.length > 1 && 'list-decimal pl-5 marker:text-muted')}>
      {steps.map((step, index) => (
        <li key={index}>
          <Step {...step} />
        </li>
      ))}
    </ol>
  );
}

function Remedy({ steps, warning, confirm }: Fix) {
  return (
    <>
      <Section title="Fix">
        {warning && <Notice tone="warning">{warning}</Notice>}
        <Steps steps={steps} />
      </Section>
      {confirm && (
        <Section title="Confirm">
          <Step {...confirm} />
        </Section>
      )}
    </>
  );
}

/** The proof and the fix. */
export function FindingDetails({ finding }: { finding: Finding }) {
  const { compared, evidence, fix } = finding;
  const settle = settleApart(finding);
  return (
    <>
      {compared.length > 0 && (
        <Section title="Seen and expected">
          <Comparison rows={compared} />
        </Section>
      )}
      {evidence.length > 0 && (
        <Section title="Evidence">
          {evidence.map((quote, index) => (
            <Quotation key={index} quote={quote} />
          ))}
        </Section>
      )}
      {settle && (
        <Section title="To be certain">
          <Step {...settle} />
        </Section>
      )}
      <Remedy {...fix} />
    </>
  );
}

export function FindingBody({ finding }: { finding: Finding }) {
  const { certainty, nodes, check, reading } = finding;
  const isLoggedIn = useIsLoggedIn();
  const cluster = useReportHome()?.cluster;
  const live = useDestination().cluster;
  const [isMuting, setMuting] = useState(false);
  return (
    <div className="space-y-3.5 px-3 pb-3 text-[13px]">
      <div className="flex items-baseline gap-3 pl-6 text-xs">
        {!finding.unconfirmed && <Certainty certainty={certainty} />}
        <CappedList items={nodes} most={6} className="flex min-w-0 flex-wrap items-baseline gap-x-3">
          {(name) => <NodeLink key={name} name={name} />}
        </CappedList>
        {cluster && !finding.muted && (
          <ForOperators>
            <button
              type="button"
              aria-expanded={isMuting}
              onClick={() => setMuting(!isMuting)}
              className="ml-auto flex shrink-0 items-center gap-1 self-start text-muted hover:text-ink"
            >
              <BellOff className="size-3.5" /> Mute
            </button>
          </ForOperators>
        )}
      </div>
      {cluster && isMuting && (
        <MuteForm cluster={cluster} finding={finding} onClose={() => setMuting(false)} />
      )}
      <FindingDetails finding={finding} />
      {live && (
        <ForOperators>
          <ReadAgain cluster={live} quotes={finding.evidence} />
        </ForOperators>
      )}
      {reading && isLoggedIn && <ReadingLink {...reading} />}
      <p className="text-xs text-muted">
        {isLoggedIn ? 'About this check: ' : 'Check: '}
        <CheckLink id={check} className="text-link">
          {check}
        </CheckLink>
      </p>
    </div>
  );
}
