'use client';

import { ArrowLeft } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { FindingsPanel } from '@/components/findings/findings-panel';
import { LinkPanel } from '@/components/nodes/link-panel';
import { NodePanel } from '@/components/nodes/node-panel';
import { useReport } from '@/components/report/report-context';
import { useSelection } from '@/components/report/view-state';
import { Notice } from '@/components/ui/notice';

function Selected({ name, peerName }: { name: string; peerName: string | null }) {
  const { nodes } = useReport();
  const [node, peer] = [name, peerName].map((wanted) => nodes.find((candidate) => candidate.name === wanted));
  if (!node) return <Notice tone="unknown">This report has no machine named {name}.</Notice>;
  return peer ? <LinkPanel ends={[node, peer]} /> : <NodePanel node={node} />;
}

export function SidePanel({ stale }: { stale: boolean }) {
  const { node, peer, select } = useSelection();
  const panel = useRef<HTMLElement>(null);
  const opener = useRef<HTMLElement>(null);

  // The panel may lie a thousand rows of tabbing away and, in a narrow window, out of sight.
  useEffect(() => {
    if (!node) return;
    const focused = document.activeElement;
    if (focused instanceof HTMLButtonElement) opener.current = focused;
    panel.current?.focus({ preventScroll: true });
    panel.current?.scrollIntoView({ block: 'nearest' });
  }, [node, peer]);

  function close() {
    select.nothing();
    opener.current?.focus({ preventScroll: true });
    opener.current = null;
  }

  return (
    <aside
      key={`${node} ${peer}`}
      ref={panel}
      aria-label="Details"
      tabIndex={-1}
      onKeyDown={({ key }) => key === 'Escape' && close()}
      data-stale={stale}
      className="relative shrink-0 space-y-3.5 border-t p-4 outline-none lg:w-96 lg:overflow-y-auto lg:border-t-0 lg:border-l xl:w-[27rem]"
    >
      {node === null ? (
        <FindingsPanel />
      ) : (
        <>
          <button
            type="button"
            onClick={close}
            className="flex items-center gap-1 text-xs text-muted hover:text-ink"
          >
            <ArrowLeft className="size-3.5" /> All findings
          </button>
          <Selected name={node} peerName={peer} />
        </>
      )}
    </aside>
  );
}
