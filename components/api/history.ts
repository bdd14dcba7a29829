import { infiniteQueryOptions } from '@tanstack/react-query';
import { pagePath } from './queries';
import { request, requestJson } from './request';
import type { HistoryPage, SnapshotSummary } from '@/lib/server/history-types';

export type SnapshotEdit = Partial<Pick<SnapshotSummary, 'label' | 'pinned'>>;

export const historyPath = (cluster: string) => `${pagePath('clusters', cluster)}?view=history`;

export const comparisonPath = (before: string, after: string) =>
  `${pagePath('snapshots', after)}?${new URLSearchParams({ since: before })}`;

function readHistory(cluster: string, before: string | undefined) {
  const query = before ? `?${new URLSearchParams({ before })}` : '';
  return requestJson<HistoryPage>(`${pagePath('clusters', cluster)}/snapshots${query}`);
}

const cursorAfter = ({ snapshots, more }: HistoryPage) => (more ? snapshots.at(-1)?.id : undefined);

export const historyQuery = (cluster: string) =>
  infiniteQueryOptions({
    queryKey: ['history', cluster],
    queryFn: ({ pageParam }) => readHistory(cluster, pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: cursorAfter,
    select: ({ pages }) => ({
      snapshots: pages.flatMap(({ snapshots }) => snapshots),
      total: pages[0]?.total ?? 0,
    }),
    gcTime: 0,
  });

/** A cluster that could not be read is not known to have been free of errors. */
export const hadNoError = ({ verdict }: SnapshotSummary) =>
  verdict.level === 'ok' || verdict.level === 'warning';

export async function lastWithoutError(cluster: string, before?: string): Promise<SnapshotSummary> {
  const page = await readHistory(cluster, before);
  const found = page.snapshots.find(hadNoError);
  if (found) return found;
  const cursor = cursorAfter(page);
  if (!cursor) throw new Error('No stored snapshot shows this cluster fully read and without an error.');
  return lastWithoutError(cluster, cursor);
}

export const editSnapshot = (id: string, edit: SnapshotEdit) =>
  request(pagePath('snapshots', id), {
    method: 'PATCH',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(edit),
  });

export const deleteSnapshot = (id: string) => request(pagePath('snapshots', id), { method: 'DELETE' });

export const recheckSnapshot = (id: string) =>
  requestJson<{ id: string }>(`${pagePath('snapshots', id)}/rechecks`, { method: 'POST' });
