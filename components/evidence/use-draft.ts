'use client';

import { useEffect, useMemo, useState } from 'react';
import { preview, type Draft, type NamedFile } from '@/components/api/evidence';
import type { Preview } from '@/lib/server/api-types';
import { HOST_NAME, HOST_NAME_RULE, PASTE_NAME, UPLOAD_LIMIT } from '@/lib/parse/upload-rules';
import { sum } from '@/lib/util/collections';
import { formatBytes } from '@/lib/util/words';

const PAUSE_MS = 300;

interface Answer {
  draft: Draft;
  preview?: Preview;
  error?: string;
}

function whyUnsendable({ files, host }: Draft): string | undefined {
  if (host && !HOST_NAME.test(host)) return HOST_NAME_RULE;
  const size = sum(files.map(({ content }) => content.size));
  if (size <= UPLOAD_LIMIT) return undefined;
  return `This is ${formatBytes(size)}, and the limit is ${formatBytes(UPLOAD_LIMIT)}. Compress it, or use "plumbline diagnose".`;
}

/** The newest answer, which is about an earlier draft while the server reads this one. */
function usePreview(draft: Draft | undefined): Answer | undefined {
  const [answer, setAnswer] = useState<Answer>();
  useEffect(() => {
    if (!draft) return;
    const superseded = new AbortController();
    const ask = async () => {
      const outcome = await preview(draft, superseded.signal).then(
        (result) => ({ preview: result }),
        (error: Error) => ({ error: error.message }),
      );
      if (!superseded.signal.aborted) setAnswer({ draft, ...outcome });
    };
    const timer = setTimeout(() => void ask(), PAUSE_MS);
    return () => {
      clearTimeout(timer);
      superseded.abort();
    };
  }, [draft]);
  return draft && answer;
}

/** What the user has pasted and dropped. */
export function usePasted() {
  const [text, setText] = useState('');
  const [files, setFiles] = useState<NamedFile[]>([]);
  const [host, setHost] = useState('');
  const draft = useMemo(() => {
    const pasted = text.trim() ? [{ name: PASTE_NAME, content: new Blob([text]) }] : [];
    return { files: [...pasted, ...files], host: host.trim() };
  }, [text, files, host]);
  return { text, setText, files, setFiles, host, setHost, draft, error: whyUnsendable(draft) };
}

export type Pasted = ReturnType<typeof usePasted>;

/** What the user has pasted and dropped, and what the server makes of it. Nothing is stored. */
export function useDraft() {
  const pasted = usePasted();
  const { draft, error: unsendable } = pasted;
  const isSendable = draft.files.length > 0 && !unsendable;
  const answer = usePreview(isSendable ? draft : undefined);
  const isCurrent = answer?.draft === draft;
  return {
    ...pasted,
    answer,
    isReading: isSendable && !isCurrent,
    isUsable: isCurrent && answer.preview?.unusable === null,
    error: unsendable ?? (isCurrent ? answer.error : undefined),
  };
}

export type DraftState = ReturnType<typeof useDraft>;
