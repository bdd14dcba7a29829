'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import clsx from 'clsx';
import { RefreshCw } from 'lucide-react';
import { Dashboard, PendingDashboard } from './dashboard';
import { liveReportQuery, readAgain, useLiveReport } from '@/components/api/live-report';
import { pagePath } from '@/components/api/queries';
import { HistoryView } from '@/components/history/history-view';
import type { CheckTitle } from '@/components/report/report-context';
import { Age } from '@/components/ui/age';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import type { LiveReport } from '@/lib/server/api-types';

function LiveAge({ report, outdated }: { report: LiveReport; outdated: boolean }) {
  const { sources, createdAt, snapshot } = report;
  const staleSince = sources.find((source) => source.staleSince)?.staleSince;
  if (staleSince || outdated) {
    return (
      <strong className="font-semibold text-warning">
        stale, read <Age time={staleSince ?? createdAt} />
      </strong>
    );
  }
  // A report is as old as its oldest source, however lately a watch made it anew.
  const [answered] = sources
    .filter(({ kind, state }) => (kind === 'kubernetes' || kind === 'etcd') && state !== 'failed')
    .flatMap(({ readAt }) => readAt ?? [])
    .sort();
  return (
    <>
      {answered ? 'live, read' : 'last tried'} <Age time={answered ?? createdAt} />
      {answered && snapshot && (
        <>
          , changed <Age time={snapshot.createdAt} />
        </>
      )}
    </>
  );
}

export function LiveDashboard({ name, checks }: { name: string; checks: CheckTitle[] }) {
  const client = useQueryClient();
  const query = liveReportQuery(name);
  const { report, error, refetch } = useLiveReport(name);
  const reading = useMutation({
    mutationFn: () => readAgain(name),
    onSuccess: async (fresh) => {
      // A fetch that is under way would bring the older report back.
      await client.cancelQueries(query);
      client.setQueryData(query.queryKey, fresh);
    },
    onError: () => refetch(),
  });
  if (!report) return <PendingDashboard showing={name} error={error} retry={refetch} />;

  const readFailed = reading.error && reading.submittedAt > Date.parse(report.createdAt);
  return (
    <Dashboard
      showing={name}
      report={report}
      checks={checks}
      home={{ cluster: name, snapshotId: report.snapshot?.id ?? null }}
      apiPath={pagePath('clusters', name)}
      history={<HistoryView cluster={name} />}
      outdated={error !== null}
      age={<LiveAge report={report} outdated={error !== null} />}
      action={
        <Button disabled={reading.isPending} onClick={() => reading.mutate()}>
          <RefreshCw className={clsx(reading.isPending && 'motion-safe:animate-spin')} />
          Read now
        </Button>
      }
      notice={
        <>
          {error && (
            <Notice tone="error">
              <strong className="font-semibold">{error.message}</strong> This page shows the last report that
              it got, and keeps asking.
            </Notice>
          )}
          {readFailed && !error && (
            <Notice tone="warning">Reading again failed. {reading.error.message}</Notice>
          )}
          {report.storeError && (
            <Notice tone="warning">The newest change was not stored. {report.storeError}</Notice>
          )}
        </>
      }
    />
  );
}
