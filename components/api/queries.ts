import { queryOptions } from '@tanstack/react-query';
import { request, requestJson } from './request';
import type { Report } from '@/lib/report/report';
import type { ClusterSummary, Diagnosis, ExampleSummary } from '@/lib/server/api-types';
import type { StoredReport } from '@/lib/server/history-types';

/** The page of a report, and its place in the API. A cluster's name may hold `/`, `:` and `@`. */
export const pagePath = (kind: 'clusters' | 'examples' | 'snapshots' | 'joins', name: string): string =>
  `/${kind}/${encodeURIComponent(name)}`;

const unchanging = <T>(path: string) =>
  queryOptions({ queryKey: [path], queryFn: () => requestJson<T>(path), staleTime: Infinity });

export const clustersQuery = queryOptions({
  queryKey: ['clusters'],
  queryFn: () => requestJson<{ clusters: ClusterSummary[] }>('/clusters'),
  select: ({ clusters }) => clusters,
});

export const diagnosesQuery = queryOptions({
  queryKey: ['diagnoses'],
  queryFn: () => requestJson<{ snapshots: Diagnosis[] }>('/snapshots'),
  select: ({ snapshots }) => snapshots,
});

export const examplesQuery = queryOptions({
  ...unchanging<{ examples: ExampleSummary[] }>('/examples'),
  select: ({ examples }) => examples,
});

export const exampleReportQuery = (name: string) =>
  unchanging<Report>(`${pagePath('examples', name)}/report`);

export const snapshotQuery = (id: string) =>
  queryOptions({
    queryKey: ['snapshot', id],
    queryFn: () => requestJson<StoredReport>(`${pagePath('snapshots', id)}?packed`),
  });

export async function logOut(): Promise<void> {
  await request('/session', { method: 'DELETE' });
  // A full load, so that no report stays in memory.
  location.replace('/login');
}
