'use client';

import { useEffect, useState } from 'react';
import { CappedList } from '@/components/ui/capped-list';
import type { SourcePart } from '@/lib/evidence/evidence';
import { decodeText, plainText } from '@/lib/parse/text';
import { sum } from '@/lib/util/collections';
import { count } from '@/lib/util/words';

type Range = SourcePart['unread'][number];

const MOST_LINES = 8;
const LONGEST_LINE = 300;
/** A larger file would stall the page, so it gets line numbers only. */
const MOST_BYTES = 16 * 2 ** 20;

/** The server never sends text back, so the lines come from the user's own copy. */
function useLines(content: Blob | undefined): string[] | undefined {
  const [read, setRead] = useState<{ content: Blob; lines: string[] }>();
  useEffect(() => {
    if (!content || content.size > MOST_BYTES) return;
    void content.arrayBuffer().then((bytes) => {
      const text = plainText(decodeText(new Uint8Array(bytes)));
      // Line numbers in a compressed file count what it expands to.
      if (!text.includes('\0')) setRead({ content, lines: text.split('\n') });
    });
  }, [content]);
  return read?.content === content ? read?.lines : undefined;
}

function Excerpt({ range: [from, to], lines }: { range: Range; lines?: string[] }) {
  if (!lines) return <p className="text-muted">{from === to ? `Line ${from}` : `Lines ${from} to ${to}`}</p>;
  const shown = lines.slice(from - 1, Math.min(to, from - 1 + MOST_LINES));
  const rest = to - from + 1 - shown.length;
  return (
    <div className="font-mono">
      {shown.map((text, index) => (
        <p key={index} className="flex gap-3">
          <span className="min-w-8 shrink-0 text-right text-muted select-none">{from + index}</span>
          <span className="truncate whitespace-pre">{text.slice(0, LONGEST_LINE)}</span>
        </p>
      ))}
      {rest > 0 && <p className="pl-11 font-sans text-muted">and {count(rest, 'more line')}</p>}
    </div>
  );
}

function Excerpts({ ranges, content }: { ranges: Range[]; content?: Blob }) {
  const lines = useLines(content);
  return (
    <CappedList items={ranges} most={12} className="mt-1.5 space-y-1.5 rounded-lg bg-inset p-2 text-xs">
      {(range) => <Excerpt key={range[0]} range={range} lines={lines} />}
    </CappedList>
  );
}

export function UnreadLines({ ranges, content }: { ranges: Range[]; content?: Blob }) {
  const [open, setOpen] = useState(false);
  if (ranges.length === 0) return null;
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="text-muted hover:text-ink">
        {count(sum(ranges.map(([from, to]) => to - from + 1)), 'line')} not understood
      </summary>
      {open && <Excerpts ranges={ranges} content={content} />}
    </details>
  );
}
