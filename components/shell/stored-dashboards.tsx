'use client';

import { useQuery } from '@tanstack/react-query';
import { Dashboard, PendingDashboard } from './dashboard';
import { exampleReportQuery, examplesQuery, snapshotQuery } from '@/components/api/queries';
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
  if (!report) return <PendingDashboard showing="Diagnosis" error={error} retry={refetch} />;
  return (
    <Dashboard
      showing={report.cluster.name ? `Snapshot of ${report.cluster.name}` : 'Diagnosis'}
      report={report}
      checks={checks}
      home={{ cluster: report.stored.cluster, snapshotId: id }}
      age={
        <>
          snapshot made <Age time={report.createdAt} />, not live
        </>
      }
    />
  );
}
