'use client';

import { useMemo } from 'react';
import { tallyInWords, tallyOf, type Tally } from './cells';
import { collectCommand, useAdded, useDestination, useEvidenceTab } from '@/components/evidence/destination';
import { useReport, useReportHome } from '@/components/report/report-context';
import { useSelection } from '@/components/report/view-state';
import { Command } from '@/components/ui/command';
import { Notice } from '@/components/ui/notice';
import { ToneIcon, type Tone } from '@/components/ui/tone';
import type { ReportNode } from '@/lib/report/report';
import { groupBy, sum, unique } from '@/lib/util/collections';
import { agree, count, formatNumber, list } from '@/lib/util/words';

const MOST_CAUSES = 3;

function toneOf([worst]: Tally): Tone {
  if (worst?.state === 'broken') return 'error';
  return worst?.state === 'measured' ? 'ok' : 'unknown';
}

function Causes() {
  const { select } = useSelection();
  const causes = useReport().findings.filter(
    ({ links, muted }) => !muted && links.some(({ state }) => state === 'broken'),
  );
  const ids = new Set(causes.map(({ id }) => id));
  return causes
    .filter(({ causedBy }) => !causedBy || !ids.has(causedBy))
    .slice(0, MOST_CAUSES)
    .map(({ id, title }) => (
      <button
        key={id}
        type="button"
        onClick={() => select.finding(id)}
        className="text-link block text-left wrap-anywhere"
      >
        {title}
      </button>
    ));
}

function Stale({ hosts }: { hosts: string[] }) {
  if (hosts.length === 0) return null;
  return (
    <Notice tone="warning">
      The {agree(hosts, 'report', 'reports')} from {list(hosts)} {agree(hosts, 'is', 'are')} stale, so{' '}
      {agree(hosts, 'its', 'their')} probes no longer count.
    </Notice>
  );
}

/** A live cluster drops a stale report from its evidence, so only the list of what was added still has it. */
function LiveStale({ cluster, hosts }: { cluster: string; hosts: string[] }) {
  const byHost = groupBy(useAdded(cluster), ({ host }) => host);
  const dropped = [...byHost].flatMap(([host, reports]) => (reports.every(({ stale }) => stale) ? host : []));
  return <Stale hosts={unique([...hosts, ...dropped])} />;
}

function HowToMeasure({ hosts }: { hosts: string[] }) {
  const { cluster } = useDestination();
  const [, setTab] = useEvidenceTab();
  return (
    <div className="space-y-2 rounded-xl border bg-surface p-4 text-[13px]">
      {cluster ? (
        <>
          <p>To measure once, have the nodes ping each other. Run this where the dashboard runs:</p>
          <Command text={collectCommand(hosts, cluster)} />
        </>
      ) : (
        <>
          <p>
            To measure once, print the collector with its peers, run it on each node, and add what it prints:
          </p>
          <Command
            text={'plumbline collector --kubeconfig "${KUBECONFIG:-$HOME/.kube/config}" > collector.sh'}
          />
        </>
      )}
      <p>
        To keep measuring, install the agent: <code className="text-xs">plumbline agent-manifest</code> prints
        its DaemonSet.{' '}
        <button type="button" className="text-link" onClick={() => void setTab('collect')}>
          Collect from hosts
        </button>
      </p>
    </div>
  );
}

export function Summary({ nodes }: { nodes: ReportNode[] }) {
  const report = useReport();
  const home = useReportHome();
  const tally = useMemo(() => tallyOf(report, nodes, nodes), [report, nodes]);
  const { measurements = [], stale = [] } = report.links ?? {};
  const probers = unique(measurements.map(({ from }) => from)).length;
  const { cluster } = useDestination();
  return (
    <section aria-label="Summary" className="space-y-3">
      <div className="flex gap-2">
        <ToneIcon tone={toneOf(tally)} className="mt-0.5 size-4.5" />
        <div className="min-w-0 space-y-0.5 text-[13px]">
          <h2 className="text-[15px] font-semibold">
            {count(sum(tally.map(({ links }) => links)), 'link')}: {tallyInWords(tally)}
          </h2>
          <Causes />
          <p className="text-muted">
            {probers > 0
              ? `Probes came from ${formatNumber(probers)} of ${count(nodes.length, 'node')}.`
              : 'No link has a current probe.'}
            {tally.some(({ state }) => state === 'agrees') &&
              ' A link that only agrees has matching settings at both ends, but no packet has proved it.'}
          </p>
        </div>
      </div>
      {cluster ? <LiveStale cluster={cluster.name} hosts={stale} /> : <Stale hosts={stale} />}
      {probers === 0 && home && <HowToMeasure hosts={nodes.map(({ name }) => name)} />}
    </section>
  );
}
