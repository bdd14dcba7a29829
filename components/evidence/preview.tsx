'use client';

import { UnreadLines } from './unread-lines';
import type { NamedFile } from '@/components/api/evidence';
import { CappedList } from '@/components/ui/capped-list';
import { Notice } from '@/components/ui/notice';
import { ToneIcon } from '@/components/ui/tone';
import type { SourcePart, SourceState } from '@/lib/evidence/evidence';
import { PASTE_NAME } from '@/lib/parse/upload-rules';
import { only } from '@/lib/util/collections';

const ROW =
  'grid grid-cols-[1rem_minmax(0,5fr)_minmax(0,4fr)_minmax(0,2fr)_3.5rem] items-center gap-x-2.5 py-0.5';

function Part({ title, formats, host, line }: SourcePart) {
  const understood = formats.length > 0;
  return (
    <div data-understood={understood} className={ROW}>
      <ToneIcon tone={understood ? 'ok' : 'unknown'} className="size-3.5" />
      <span title={title} className="truncate font-mono text-xs">
        {title ?? <span className="font-sans text-muted">no command</span>}
      </span>
      <span title={formats.join(', ')} className="truncate">
        {understood ? formats.join(', ') : <span className="text-muted">not understood</span>}
      </span>
      <span title={host} className="truncate text-muted">
        {host && `on ${host}`}
      </span>
      <span className="text-right text-xs whitespace-nowrap text-muted">line {line}</span>
    </div>
  );
}

function Source({ source, content, most }: { source: SourceState; content?: Blob; most: number }) {
  const { label, state, problems, parts = [] } = source;
  // Prose has no command, and a command such as `cd` has no output: neither is worth a row.
  const rows = parts
    .map((part) => (part.title === PASTE_NAME ? { ...part, title: undefined } : part))
    .filter(({ formats, title, unread }) => formats.length > 0 || (title && unread.length > 0));
  return (
    <section aria-label={label} className="space-y-1.5">
      <h3 className="font-medium wrap-anywhere">What was understood in {label}</h3>
      <CappedList items={problems} most={3} className="space-y-1.5 empty:hidden">
        {({ subject, message, hint }) => (
          <Notice key={`${subject} ${message}`} tone={state === 'failed' ? 'error' : 'warning'}>
            {message} <span className="text-muted">{hint}</span>
          </Notice>
        )}
      </CappedList>
      <CappedList items={rows} most={most}>
        {(part) => <Part key={`${part.line} ${part.title}`} {...part} />}
      </CappedList>
      <UnreadLines ranges={parts.flatMap(({ unread }) => unread)} content={content} />
    </section>
  );
}

/** A source's id may lack the folder that was dropped. */
const contentOf = ({ id }: SourceState, files: NamedFile[]) =>
  only(files.filter(({ name }) => name === id || name.slice(name.indexOf('/') + 1) === id))?.content;

export function PreviewOf({ sources, files }: { sources: SourceState[]; files: NamedFile[] }) {
  const damagedFirst = sources.toSorted(
    (a, b) => Math.sign(b.problems.length) - Math.sign(a.problems.length),
  );
  return (
    <CappedList items={damagedFirst} most={5} className="space-y-4">
      {(source) => (
        <Source
          key={source.id}
          source={source}
          content={contentOf(source, files)}
          most={sources.length > 1 ? 3 : 10}
        />
      )}
    </CappedList>
  );
}
