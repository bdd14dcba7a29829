'use client';

import type { ReactNode } from 'react';
import { useAdded, useEvidenceTab, type Tab } from './destination';
import { useReport } from '@/components/report/report-context';
import { Age } from '@/components/ui/age';
import { StateLabel, type Tone } from '@/components/ui/tone';
import { distinctNodes } from '@/lib/report/report';
import type { AddedSummary } from '@/lib/server/api-types';
import { count, formatNumber } from '@/lib/util/words';

function Chip({ tone, opens, children }: { tone: Tone; opens: Tab; children: ReactNode }) {
  const [, setTab] = useEvidenceTab();
  return (
    <li className="flex">
      <button
        type="button"
        onClick={() => void setTab(opens)}
        className="flex rounded-full bg-inset px-2.5 py-1 hover:bg-line"
      >
        <StateLabel tone={tone}>{children}</StateLabel>
      </button>
    </li>
  );
}

/** The list has the oldest first. */
function Oldest({ among, kind }: { among: AddedSummary[]; kind: AddedSummary['kind'] }) {
  const oldest = among.find((piece) => piece.kind === kind);
  return (
    oldest && (
      <>
        , <Age time={oldest.addedAt} />
      </>
    )
  );
}

/** What was added to a live cluster, among the chips of its sources. */
export function AddedChips({ cluster }: { cluster: string }) {
  const { nodes } = useReport();
  const added = useAdded(cluster);
  const inUse = added.filter(({ stale }) => !stale);
  const reports = inUse.filter(({ kind }) => kind === 'host-report').length;
  const pastes = inUse.filter(({ kind }) => kind === 'paste').length;
  const agents = inUse.filter(({ kind }) => kind === 'agent-report').length;
  const stale = added.length - inUse.length;
  const machines = Math.max(distinctNodes(nodes).length, reports);
  const registered = nodes.filter((node) => node.registered).length;
  return (
    <>
      <Chip tone={reports > 0 ? 'ok' : 'unknown'} opens={reports > 0 ? 'added' : 'collect'}>
        <span className="text-ink">Host reports</span>{' '}
        {reports > 0 ? `${formatNumber(reports)} of ${formatNumber(machines)}` : 'none'}
        <Oldest among={inUse} kind="host-report" />
      </Chip>
      {added.some(({ kind }) => kind === 'agent-report') && (
        <Chip tone={agents > 0 ? 'ok' : 'warning'} opens="added">
          <span className="text-ink">Agents</span> {formatNumber(agents)} of {formatNumber(registered)}
          <Oldest among={inUse} kind="agent-report" />
        </Chip>
      )}
      {pastes > 0 && (
        <Chip tone="ok" opens="added">
          <span className="text-ink">{count(pastes, 'paste')}</span> added
          <Oldest among={inUse} kind="paste" />
        </Chip>
      )}
      {stale > 0 && (
        <Chip tone="warning" opens="added">
          {formatNumber(stale)} stale
        </Chip>
      )}
    </>
  );
}
