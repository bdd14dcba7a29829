'use client';

import { useQuery } from '@tanstack/react-query';
import { ArrowLeftRight, LoaderCircle } from 'lucide-react';
import { useEffect, useRef, useState, type FormEvent } from 'react';
import { EndPicker } from './end-picker';
import { HopList, STATE_TONES } from './hop-list';
import { traceQuery, type Ends } from './requests';
import { useEnds } from './use-ends';
import { useApiPath, useReport } from '@/components/report/report-context';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { Card } from '@/components/ui/section';

interface Props {
  apiPath: string;
  ends: Ends;
}

function EndsForm({ apiPath, ends, onTrace }: Props & { onTrace: (ends: Ends) => void }) {
  // What is typed is dropped when the URL's ends change, and the fields keep their focus.
  const [typed, setTyped] = useState({ over: ends, draft: ends });
  const draft = typed.over.from === ends.from && typed.over.to === ends.to ? typed.draft : ends;
  const edit = (change: Partial<Ends>) => setTyped({ over: ends, draft: { ...draft, ...change } });
  const trace = (chosen: Ends) => {
    setTyped({ over: ends, draft: ends });
    onTrace({ from: chosen.from.trim(), to: chosen.to.trim() });
  };
  const submit = (event: FormEvent) => {
    event.preventDefault();
    trace(draft);
  };
  return (
    <form onSubmit={submit} className="flex max-w-3xl flex-wrap items-end gap-2">
      <EndPicker label="From" apiPath={apiPath} value={draft.from} onChange={(from) => edit({ from })} />
      <Button
        aria-label="Swap the ends"
        title="Swap the ends"
        onClick={() => trace({ from: draft.to, to: draft.from })}
      >
        <ArrowLeftRight />
      </Button>
      <EndPicker label="To" apiPath={apiPath} value={draft.to} onChange={(to) => edit({ to })} />
      <Button primary type="submit">
        Trace
      </Button>
    </form>
  );
}

function Result({ apiPath, ends }: Props) {
  const { data: trace, error } = useQuery(traceQuery(apiPath, ends, useReport().createdAt));
  const top = useRef<HTMLDivElement>(null);
  const hasTrace = trace !== undefined;
  useEffect(() => {
    if (hasTrace) top.current?.closest('section')?.scrollIntoView({ block: 'start' });
  }, [hasTrace]);
  if (error) return <Notice tone="error">{error.message}</Notice>;
  if (!trace)
    return (
      <p className="flex items-center gap-2 text-muted">
        <LoaderCircle aria-hidden className="size-4 motion-safe:animate-spin" /> Tracing…
      </p>
    );
  return (
    <div ref={top} className="@container space-y-3">
      <Notice tone={STATE_TONES[trace.verdict.state]}>
        <strong className="font-semibold">{trace.verdict.text}</strong>
        <p>{trace.meaning}</p>
      </Notice>
      <div className="grid gap-4 @3xl:grid-cols-2">
        <HopList trace={trace} leg="out" />
        <HopList trace={trace} leg="back" />
      </div>
    </div>
  );
}

/** Not offered in a share link or an offline file, which have no evidence to ask. */
export function TracePath() {
  const apiPath = useApiPath();
  const [ends, setEnds] = useEnds();
  if (!apiPath) return null;
  return (
    <Card title="Trace a path" aside="Reasoned from the evidence: no packet is sent">
      <EndsForm apiPath={apiPath} ends={ends} onTrace={(chosen) => void setEnds(chosen)} />
      <div aria-live="polite" className="text-[13px]">
        {ends.from && ends.to ? (
          <Result key={`${ends.from} ${ends.to}`} apiPath={apiPath} ends={ends} />
        ) : (
          <p className="text-muted">
            Pick two ends to see each hop between them, and the first that fails. Two nodes stand for their
            pods.
          </p>
        )}
      </div>
    </Card>
  );
}
