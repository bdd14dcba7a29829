'use client';

import clsx from 'clsx';
import { MARKS } from './mark-pill';
import { NONE_OPEN } from '@/components/findings/finding-tree';
import { NodeLink } from '@/components/nodes/node-link';
import type { Comparison } from '@/components/report/comparison';
import { useReport } from '@/components/report/report-context';
import { useSelection } from '@/components/report/view-state';
import { CappedList } from '@/components/ui/capped-list';
import { Notice } from '@/components/ui/notice';
import { Facts, Section } from '@/components/ui/section';
import { ToneIcon } from '@/components/ui/tone';
import { AREAS, type Change } from '@/lib/report/diff';
import { groupBy, unique } from '@/lib/util/collections';
import { count, list } from '@/lib/util/words';

const MOST_ROWS = 12;
const MOST_NAMES = 4;

const FINDING_WORDS = { added: 'Appeared', removed: 'Cleared', changed: 'Changed' } as const;

function Value({ text }: { text: string | null }) {
  return <span className={text === null ? 'text-muted' : 'font-mono text-xs'}>{text ?? 'none'}</span>;
}

function ChangeRow({ area, kind, nodes, what, before, after, finding }: Change) {
  const { select } = useSelection();
  const [machine] = nodes;
  const open = finding ? () => select.finding(finding.id) : machine && (() => select.node(machine));
  return (
    <article
      data-change={`${area} ${kind}`}
      className={clsx(
        'relative space-y-1 rounded-xl border px-3 py-2 text-[13px]',
        open && 'hover:border-edge hover:bg-ground',
      )}
    >
      <header className="flex items-start gap-2">
        {finding && (
          <ToneIcon tone={kind === 'removed' ? 'ok' : finding.severity} className="mt-0.5 size-4" />
        )}
        <h4 className="min-w-0 flex-1 font-semibold wrap-anywhere">
          {open ? (
            <button type="button" onClick={open} className="text-left after:absolute after:inset-0">
              {what}
            </button>
          ) : (
            what
          )}
        </h4>
        <span className="mt-0.5 text-xs font-medium text-muted">
          {finding ? FINDING_WORDS[kind] : MARKS[kind].word}
        </span>
      </header>
      <CappedList
        items={nodes}
        most={MOST_NAMES}
        className="relative flex w-fit flex-wrap items-baseline gap-x-2.5 empty:hidden"
      >
        {(name) => <NodeLink key={name} name={name} />}
      </CappedList>
      {(!finding || kind === 'changed') && (
        <div className="relative w-fit">
          <Facts
            rows={[
              ['Before', <Value key="before" text={before} />],
              ['After', <Value key="after" text={after} />],
            ]}
          />
        </div>
      )}
    </article>
  );
}

export function ChangeRows({ changes }: { changes: Change[] }) {
  return (
    <CappedList items={changes} most={MOST_ROWS} className="space-y-1.5">
      {(change) => <ChangeRow key={JSON.stringify(change)} {...change} />}
    </CappedList>
  );
}

export function ChangeList({ before, changes }: Comparison) {
  const { findings, sources } = useReport();
  const unread = [...before.sources, ...sources].filter(
    ({ state }) => state === 'failed' || state === 'partial',
  );
  const { select } = useSelection();
  return (
    <>
      <div className="flex items-baseline justify-between gap-3">
        <h2 className="text-[15px] font-semibold">
          {changes.length > 0 ? count(changes.length, 'change') : 'No changes'}
        </h2>
        {findings.length > 0 && (
          <button type="button" className="text-link text-xs" onClick={() => select.finding(NONE_OPEN)}>
            Show this snapshot’s findings
          </button>
        )}
      </div>
      {unread.length > 0 && (
        <Notice tone="warning">
          {list(unique(unread.map(({ label }) => label)))} could not be read in full for at least one of the
          two. A change may be unseen, and what seems gone may only be unread.
        </Notice>
      )}
      {changes.length === 0 && (
        <Notice tone="info">
          These two snapshots have the same findings, machines, ranges, addresses, links and etcd members, and
          agree on every setting that both know.
        </Notice>
      )}
      {[...groupBy(changes, ({ area }) => area)].map(([area, inArea]) => (
        <Section key={area} title={AREAS[area]}>
          <ChangeRows changes={inArea} />
        </Section>
      ))}
    </>
  );
}
