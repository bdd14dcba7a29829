'use client';

import { useQuery } from '@tanstack/react-query';
import { useQueryState } from 'nuqs';
import { useMemo } from 'react';
import { Dashboard, PendingDashboard } from './dashboard';
import { exampleReportQuery, examplesQuery, pagePath, snapshotQuery } from '@/components/api/queries';
import { ComparisonNotice } from '@/components/history/comparison-notice';
import { kindOf, SnapshotBar } from '@/components/history/snapshot-bar';
import { compareReports } from '@/components/report/comparison';
import type { CheckTitle } from '@/components/report/report-context';
import { Age } from '@/components/ui/age';
import { Notice } from '@/components/ui/notice';

export function ExampleDashboard({ name, checks }: { name: string; checks: CheckTitle[] }) {
  const { data: report, error, refetch } = useQuery(exampleReportQuery(name));
  const example = useQuery(examplesQuery).data?.find((candidate) => candidate.name === name);
  const showing = `Example: ${example?.title ?? name}`;
  if (!report) return <PendingDashboard showing={showing} error={error} retry={refetch} />;
  return (
    <Dashboard
      showing={showing}
      report={report}
      checks={checks}
      home={null}
      apiPath={pagePath('examples', name)}
      age="example, not live"
      notice={
        <Notice tone="info">
          <strong className="font-semibold">This is an example, not your cluster.</strong>{' '}
          {example?.description}
        </Notice>
      }
    />
  );
}

export function SnapshotDashboard({ id, checks }: { id: string; checks: CheckTitle[] }) {
  const { data: report, error, refetch } = useQuery(snapshotQuery(id));
  const [since] = useQueryState('since');
  const { data: before, error: beforeError } = useQuery({
    ...snapshotQuery(since ?? ''),
    enabled: Boolean(since),
  });
  const comparison = useMemo(() => before && report && compareReports(before, report), [before, report]);
  if (!report) return <PendingDashboard showing="Snapshot" error={error} retry={refetch} />;
  return (
    <Dashboard
      showing={report.stored.label ?? kindOf(report)}
      report={report}
      checks={checks}
      home={{ cluster: report.stored.cluster, snapshotId: id }}
      apiPath={pagePath('snapshots', id)}
      comparison={comparison}
      age={
        <>
          snapshot made <Age time={report.createdAt} />, not live
        </>
      }
      notice={
        <>
          <SnapshotBar report={report} />
          {since && <ComparisonNotice before={before} after={report} error={beforeError} />}
        </>
      }
    />
  );
}
