'use client';

import clsx from 'clsx';
import { Link2, Pin } from 'lucide-react';
import Link from 'next/link';
import { Timestamp, formatTimestamp } from './timestamp';
import { SnapshotActions } from './snapshot-actions';
import { comparisonPath } from '@/components/api/history';
import { pagePath } from '@/components/api/queries';
import { Age } from '@/components/ui/age';
import { buttonStyle } from '@/components/ui/button';
import { CappedList } from '@/components/ui/capped-list';
import { ToneIcon, TONES } from '@/components/ui/tone';
import type { FindingEvent, SnapshotSummary } from '@/lib/server/history-types';

const MOST_EVENTS = 4;
/** One that appears has the tone of its severity. */
const EVENT_TONES = {
  Appeared: undefined,
  Unconfirmed: 'unknown',
  Cleared: 'ok',
  Dismissed: 'unknown',
} as const;
const TAG = 'inline-flex items-center gap-1 rounded-full bg-inset px-2 text-xs [&>svg]:size-3';

interface Props {
  snapshot: SnapshotSummary;
  newest: SnapshotSummary;
  /** The one before it, if that is loaded. */
  previous: SnapshotSummary | undefined;
  chosen: boolean;
  onChoose: () => void;
  onDeleted: () => unknown;
}

function Events({
  word,
  events,
  pathTo,
}: {
  word: keyof typeof EVENT_TONES;
  events: FindingEvent[];
  pathTo: (finding: string) => string;
}) {
  return (
    <CappedList items={events} most={MOST_EVENTS} className="space-y-0.5 empty:hidden">
      {({ id, severity, title }) => {
        const tone = EVENT_TONES[word] ?? severity;
        return (
          <p key={id} data-event={word} className="flex gap-1.5">
            <ToneIcon tone={tone} className="mt-[3px] size-3.5" />
            <span className={clsx('w-22 shrink-0 font-medium', TONES[tone].text)}>{word}</span>
            <Link href={pathTo(id)} prefetch={false} className="min-w-0 wrap-anywhere hover:underline">
              {title}
            </Link>
          </p>
        );
      }}
    </CappedList>
  );
}

export function TimelineEntry({ snapshot, newest, previous, chosen, onChoose, onDeleted }: Props) {
  const { id, createdAt, label, pinned, shared, verdict, appeared, unconfirmed, cleared, dismissed } =
    snapshot;
  const path = pagePath('snapshots', id);
  const pathTo = (finding: string) =>
    `${path}?${new URLSearchParams({ ...(previous && { since: previous.id }), finding })}`;
  return (
    <li data-snapshot={id} className="group flex gap-3">
      <div className="flex flex-col items-center gap-1 pt-3.5">
        <ToneIcon tone={verdict.level} className="size-5" />
        <span className="-mb-2.5 w-px flex-1 bg-edge group-last:hidden" />
      </div>
      <div
        className={clsx(
          'mb-2.5 min-w-0 flex-1 space-y-1.5 rounded-xl border bg-surface p-3 text-[13px]',
          chosen && 'border-accent',
        )}
      >
        <div className="flex flex-wrap items-start gap-x-3 gap-y-2">
          <div className="min-w-0 flex-1 basis-56">
            <h3 className="flex flex-wrap items-center gap-x-2 text-sm wrap-anywhere">
              <Link
                href={path}
                prefetch={false}
                title="Open the map as it was"
                className="text-link font-semibold"
              >
                <Timestamp time={createdAt} />
              </Link>
              {label && <span className="font-semibold">{label}</span>}
              {snapshot === newest && <span className={TAG}>Newest</span>}
              {pinned && (
                <span className={TAG}>
                  <Pin /> Pinned
                </span>
              )}
              {shared && (
                <span className={TAG}>
                  <Link2 /> Shared
                </span>
              )}
            </h3>
            <p className="wrap-anywhere text-muted">
              {verdict.text} · <Age time={createdAt} />
            </p>
          </div>
          <div className="flex flex-wrap items-center gap-1.5">
            {snapshot !== newest && (
              <Link href={comparisonPath(id, newest.id)} prefetch={false} className={buttonStyle()}>
                What changed since this?
              </Link>
            )}
            <SnapshotActions snapshot={snapshot} onDeleted={onDeleted} />
            <input
              type="checkbox"
              aria-label={`Choose ${formatTimestamp(createdAt)} to compare`}
              title="Choose to compare"
              checked={chosen}
              onChange={onChoose}
              className="mx-1.5 size-4 accent-accent"
            />
          </div>
        </div>
        <Events word="Appeared" events={appeared} pathTo={pathTo} />
        <Events word="Unconfirmed" events={unconfirmed} pathTo={pathTo} />
        <Events word="Cleared" events={cleared} pathTo={pathTo} />
        <Events word="Dismissed" events={dismissed} pathTo={pathTo} />
        {previous && (
          <p className="text-xs text-muted">
            {appeared.length + cleared.length + dismissed.length === 0 && 'No finding appeared or cleared. '}
            <Link href={comparisonPath(previous.id, id)} prefetch={false} className="text-link">
              Compare with the one before
            </Link>
          </p>
        )}
      </div>
    </li>
  );
}
