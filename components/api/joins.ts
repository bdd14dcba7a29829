import { queryOptions } from '@tanstack/react-query';
import { send, type Draft } from './evidence';
import { pagePath } from './queries';
import { request, requestJson } from './request';
import type { IssuedJoin, Join, JoinList, Newcomer, ReplacementStep } from '@/lib/join/types';

/** The server looks at the cluster each second, and this wait adds to that one. */
const JOINING_POLL_MS = 500;
const IDLE_POLL_MS = 3000;

export type JoinEdit = Partial<
  Pick<Join, 'step' | 'hostSkipped' | 'name' | 'address' | 'role' | 'method'> & {
    ran: true;
    confirm: ReplacementStep['name'];
  }
>;

/** What the first step is filled in with. */
export type Prefill = Partial<Record<'name' | 'address' | 'role' | 'replaces', string>>;

export const joinPath = (id: string) => pagePath('joins', id);

export function newJoinPath(cluster: string, prefill?: Prefill): string {
  const page = `${pagePath('clusters', cluster)}/join`;
  return prefill ? `${page}?${new URLSearchParams(prefill)}` : page;
}

const joinsPath = (cluster: string) => `${pagePath('clusters', cluster)}/joins`;

const sendJson = <T>(method: 'POST' | 'PATCH', path: string, body: object) =>
  requestJson<T>(path, {
    method,
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(body),
  });

export const joinsQuery = (cluster: string) =>
  queryOptions({
    queryKey: ['joins', cluster],
    queryFn: () => requestJson<JoinList>(joinsPath(cluster)),
    gcTime: 0,
  });

export const joinQuery = (id: string) =>
  queryOptions({
    queryKey: ['join', id],
    queryFn: () => requestJson<Join>(joinPath(id)),
    refetchInterval: ({ state }) => (state.data?.state === 'joining' ? JOINING_POLL_MS : IDLE_POLL_MS),
    // A join kept from an earlier visit would open at the step that it had then.
    gcTime: 0,
  });

export const draftJoin = (cluster: string, newcomer: Newcomer) =>
  sendJson<{ id: string }>('POST', joinsPath(cluster), { ...newcomer, draft: true });

export const editJoin = (id: string, edit: JoinEdit) => sendJson<Join>('PATCH', joinPath(id), edit);

export async function cancelJoin(id: string): Promise<Join> {
  await request(joinPath(id), { method: 'DELETE' });
  return requestJson(joinPath(id));
}

export const recheckJoin = (id: string) => requestJson<Join>(`${joinPath(id)}/rechecks`, { method: 'POST' });

export const issueCommands = (id: string, ttlSeconds: number) =>
  sendJson<IssuedJoin>('POST', `${joinPath(id)}/commands`, { ttlSeconds });

export const addToJoin = (id: string, kind: 'host-report' | 'output', draft: Draft) =>
  send<Join>(`${joinPath(id)}/${kind}`, draft);
