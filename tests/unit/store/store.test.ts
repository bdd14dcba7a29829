import { beforeEach, expect, test } from 'vitest';
import type { Evidence } from '@/lib/evidence/evidence';
import type { Store } from '@/lib/store/store';
import { diagnose } from '@/tests/support/diagnose';
import { duplicatePodCidr } from '@/tests/support/faults';
import { testStore } from '@/tests/support/store';

const report = diagnose((cluster) => duplicatePodCidr(cluster, 'worker-1', 'worker-2'));

let store: Store;
let sql;

beforeEach(() => {
  ({ store, sql } = testStore());
});

function snapshot(digest: string, name: string | null = null) {
  const evidence: Evidence = {
    sources: [{ id: digest, kind: 'file', label: '', state: 'ok', readAt: null, problems: [] }],
    observations: [],
  };
  return { evidence, report: { ...report, cluster: { ...report.cluster, name } }, digest };
}

const add = (identity, digest: string, name = 'prod') =>
  store.clusters.addIfChanged(identity, snapshot(digest, name));
const newest = async (identity, name = 'prod') =>
  (await store.clusters.newest(identity, name))?.evidence.sources[0]?.id;

test('a report comes back as it was stored, with its list columns beside it', async () => {
  const { id } = await store.snapshots.add(snapshot('one'));
  expect(id).toMatch(/^[0-9a-f]{32}$/);
  expect(await store.snapshots.report(id)).toEqual(report);
  expect(sql('SELECT verdictLevel, machines, errors, warnings FROM Snapshot')).toEqual([
    { verdictLevel: 'error', machines: 8, errors: 1, warnings: 0 },
  ]);
});

test('only a change is stored, and a change back is one', async () => {
  const cluster = { uid: 'a', address: 'api' };
  const added = await Promise.all(['one', 'one', 'two', 'one'].map((digest) => add(cluster, digest)));
  const ids = added.map(({ id }) => id);
  expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 0, 2, 3]);
});

test('a cluster is known by its UID at any address, and by each of them during an outage', async () => {
  await add({ uid: 'a', address: 'cp1' }, 'one');
  await add({ uid: 'a', address: 'cp2' }, 'two');
  expect(await newest({ address: 'cp1' })).toBe('two');
  expect(await newest({ address: 'elsewhere' })).toBeUndefined();
});

test('a new name takes up the history, and two names in use do not disturb each other', async () => {
  const cluster = { uid: 'a', address: 'api' };
  const first = await add(cluster, 'all', 'admin');
  expect(await add(cluster, 'all', 'renamed')).toEqual(first);
  await add(cluster, 'some', 'viewer');
  expect(await add(cluster, 'all', 'admin')).toEqual(first);
  expect(await newest(cluster, 'admin')).toBe('all');
});

test('a cluster rebuilt at the same address starts its own history', async () => {
  await add({ uid: 'old', address: 'api' }, 'one');
  expect(await newest({ uid: 'new', address: 'api' })).toBeUndefined();
  await add({ uid: 'new', address: 'api' }, 'two');
  expect([await newest({ address: 'api' }), await newest({ uid: 'old', address: 'api' })]).toEqual([
    'two',
    'one',
  ]);
});

test('a cluster first met during an outage keeps that history', async () => {
  await add({ address: 'api' }, 'down');
  await add({ uid: 'a', address: 'api' }, 'up');
  expect(sql('SELECT uid FROM Cluster')).toEqual([{ uid: 'a' }]);
});

test('a snapshot of another format is named, and never stands in', async () => {
  const { id } = await add({ address: 'api' }, 'one');
  sql('UPDATE Snapshot SET format = 99 RETURNING id');
  await expect(store.snapshots.report(id)).rejects.toThrow(/format 99/);
  await expect(newest({ address: 'api' })).rejects.toThrow(/format 99/);
});
