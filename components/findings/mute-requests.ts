import { queryOptions, useQueryClient } from '@tanstack/react-query';
import { liveReportQuery } from '@/components/api/live-report';
import { pagePath, snapshotQuery } from '@/components/api/queries';
import { request, requestJson } from '@/components/api/request';
import { useReportHome } from '@/components/report/report-context';
import type { MuteSummary } from '@/lib/server/history-types';

interface NewMute {
  check: string;
  node?: string;
  reason: string;
  until?: string;
}

const mutesPath = (cluster: string) => `${pagePath('clusters', cluster)}/mutes`;

export const mutesQuery = (cluster: string) =>
  queryOptions({
    queryKey: ['mutes', cluster],
    queryFn: () => requestJson<{ mutes: MuteSummary[] }>(mutesPath(cluster)),
    select: ({ mutes }) => mutes,
  });

export const addMute = (cluster: string, mute: NewMute) =>
  request(mutesPath(cluster), {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(mute),
  });

export const removeMute = (cluster: string, id: string) =>
  request(`${mutesPath(cluster)}/${encodeURIComponent(id)}`, { method: 'DELETE' });

/** Mutes apply on reading, so a change to them changes the cluster's report and its snapshots' too. */
export function useReloadMuted(cluster: string) {
  const client = useQueryClient();
  const snapshotId = useReportHome()?.snapshotId;
  const keys = [
    mutesQuery(cluster).queryKey,
    liveReportQuery(cluster).queryKey,
    ...(snapshotId ? [snapshotQuery(snapshotId).queryKey] : []),
  ];
  return () => Promise.all(keys.map((queryKey) => client.invalidateQueries({ queryKey })));
}
