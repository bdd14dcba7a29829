'use client';

import { Check, Copy } from 'lucide-react';
import { createContext, use } from 'react';
import { useCopy } from './use-copy';

/** What starts Plumbline where the dashboard runs. */
export const OwnCommand = createContext('plumbline');

/** Browsers would wrap after a hyphen, and "--" at the end of a line reads as a word of its own. */
const unbroken = (part: string, index: number) =>
  part.trim() ? (
    <span key={index} className="inline-block">
      {part}
    </span>
  ) : (
    part
  );

/** Text to run in a terminal, with a button that copies it. */
export function Command({ text: written }: { text: string }) {
  const ownCommand = use(OwnCommand);
  const text = written.replace(/^plumbline(?= )/, () => ownCommand);
  const { shown, notice, copy } = useCopy(text);
  return (
    <div className="flex items-start gap-1 rounded-lg bg-terminal py-1.5 pr-1.5 pl-3 text-slate-100">
      <pre className="min-w-0 flex-1 py-1 text-xs leading-relaxed wrap-anywhere whitespace-pre-wrap">
        <code ref={shown}>{text.split(/(\s+)/).map(unbroken)}</code>
      </pre>
      <button
        type="button"
        title={notice ?? 'Copy'}
        aria-label={notice ?? 'Copy'}
        onClick={copy}
        className="rounded-md p-1.5 text-slate-400 hover:bg-white/10 hover:text-white"
      >
        {notice === 'Copied' ? (
          <Check className="size-3.5 text-emerald-400" />
        ) : (
          <Copy className="size-3.5" />
        )}
      </button>
    </div>
  );
}
