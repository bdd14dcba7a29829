import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import Database from 'libsql';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import type { LiveReport } from '@/lib/server/api-types';
import { startApiLab, type ApiLab } from '@/tests/lab/api-lab';
import { seed } from '@/tests/lab/seed';
import { startServer, type TestServer } from '@/tests/lab/server';
import { buildCluster } from '@/tests/support/cluster';
import { alarms } from '@/tests/support/diagnose';
import { FLANNEL, pod } from '@/tests/support/objects';

// These tests are one story, in order: a cluster is watched, changes, fails and comes back.

const EKS_NAME = 'arn:aws:eks:eu-west-1:1:cluster/me@50%/%2F';
const BEARER = 'a-token-that-must-not-be-stored';
const POLL = { timeout: 50_000, interval: 500 };

const folder = mkdtempSync(path.join(tmpdir(), 'plumbline-clusters-'));
const dataDir = path.join(folder, 'data');
const kubeconfig = path.join(folder, 'kubeconfig');

let lab: ApiLab;
let server: TestServer;
let contactsOfUnopened = 0;
const unopened = createServer((socket) => {
  contactsOfUnopened++;
  socket.destroy();
});

function writeKubeconfig() {
  const config = parse(readFileSync(lab.kubeconfig, 'utf8'));
  const { port } = unopened.address() as AddressInfo;
  config.clusters.push({ name: 'other', cluster: { server: `https://127.0.0.1:${port}` } });
  config.clusters.push({
    name: 'stranger',
    cluster: { server: lab.server, 'certificate-authority': lab.etcd.caFile },
  });
  config.users.push({ name: 'other', user: { token: BEARER } });
  config.contexts.push(
    { name: 'other', context: { cluster: 'other', user: 'other' } },
    { name: 'stranger', context: { cluster: 'stranger', user: 'other' } },
    { name: EKS_NAME, context: { cluster: 'lab', user: 'admin' } },
  );
  writeFileSync(kubeconfig, stringify(config));
}

async function restart(args: string[] = []) {
  await server?.stop();
  server = await startServer({
    args: ['--data-dir', dataDir, ...args],
    env: { ...lab.env, KUBECONFIG: kubeconfig },
  });
}

const call = async (route: string, method = 'GET') =>
  (await server.fetch(`/api/v1/${route}`, { method })).json();
const report = (name = 'lab'): Promise<LiveReport> => call(`clusters/${encodeURIComponent(name)}/report`);
const refresh = (): Promise<LiveReport> => call('clusters/lab/refresh', 'POST');
const sourceOf = ({ sources }: LiveReport, id: string) => sources.find((source) => source.id === id);
const workersOf = ({ nodes }: LiveReport) => nodes.filter(({ roles }) => roles.includes('worker'));
const annotate = (ip: string) =>
  lab.kubectl(['annotate', '--overwrite', 'node', 'worker-1', `${FLANNEL}public-ip=${ip}`]);

function sql(statement: string) {
  const database = new Database(path.join(dataDir, 'plumbline.db'));
  database.exec('PRAGMA busy_timeout = 5000');
  const rows = database.prepare(statement).all() as Record<string, ArrayBuffer>[];
  database.close();
  return rows;
}

/** Another context of the cluster stays monitored, and stores its own. */
const snapshotIds = () => sql(`SELECT id FROM Snapshot WHERE name = 'lab'`).map(({ id }) => id);

beforeAll(async () => {
  await once(unopened.listen(0, '127.0.0.1'), 'listening');
  lab = await startApiLab({ members: 3 });
  await seed(lab, buildCluster({ stackedEtcd: false }).objects);
  writeKubeconfig();
  await restart();
});

afterAll(async () => {
  await server?.stop();
  await lab?.down();
  unopened.close();
  rmSync(folder, { recursive: true });
});

test('the current context is read unasked, and another only once it is opened', async () => {
  const verdicts = async () =>
    Object.fromEntries((await call('clusters')).clusters.map((c) => [c.name, c.verdict]));
  await expect.poll(async () => (await verdicts()).lab, POLL).not.toBeNull();
  expect(await verdicts()).toMatchObject({ other: null, [EKS_NAME]: null });
  await refresh();
  expect(contactsOfUnopened).toBe(0);

  const other = await report('other');
  expect(contactsOfUnopened).toBeGreaterThan(0);
  expect(sourceOf(other, 'kubernetes')?.state).toBe('failed');
  expect(workersOf(other)).toEqual([]);
});

test('a second name for the cluster survives the URL, and shares its history', async () => {
  const [first, second] = [await report(), await report(EKS_NAME)];
  expect(second.cluster).toMatchObject({ name: EKS_NAME, uid: first.cluster.uid });
  expect(sql('SELECT id FROM Cluster WHERE uid IS NOT NULL')).toHaveLength(1);
  expect(sql(`SELECT DISTINCT clusterId FROM Snapshot WHERE name != 'other'`)).toHaveLength(1);
});

test("a context with the same server and another CA is not shown this cluster's nodes", async () => {
  const stranger = await report('stranger');
  expect(sourceOf(stranger, 'kubernetes')?.problems).toMatchObject([{ code: 'wrong-ca' }]);
  expect(workersOf(stranger)).toEqual([]);
});

test('a snapshot is stored only on a change, also across a restart', async () => {
  const { snapshot } = await refresh();
  const before = snapshotIds();
  await seed(lab, [pod('default/extra', 'worker-1', ['10.244.3.99'])]);
  await lab.etcdctl('put', '/filler', 'x'.repeat(100_000));
  const churned = await refresh();
  expect(workersOf(churned)[0]?.pods).toBeGreaterThan(workersOf(churned)[1]?.pods ?? Infinity);
  expect(churned.snapshot).toEqual(snapshot);
  await restart();
  expect((await report()).snapshot).toEqual(snapshot);
  expect(snapshotIds()).toEqual(before);

  await annotate('192.168.56.22');
  const changed = await refresh();
  expect(alarms(changed).join()).toContain('worker-1');
  expect(snapshotIds()).toEqual(expect.arrayContaining([...before, changed.snapshot?.id]));
  expect(snapshotIds()).toHaveLength(before.length + 1);
  // A watch may have brought the change before the read did, and so have dated its quotes.
  expect(alarms(await call(`snapshots/${changed.snapshot?.id}`))).toEqual(alarms(changed));
  expect(alarms(await call(`snapshots/${snapshot?.id}`))).toEqual([]);
});

test('a failed write leaves the live view working, and is made up for', async () => {
  const { snapshot } = await report();
  sql(`CREATE TRIGGER full BEFORE INSERT ON Snapshot BEGIN SELECT * FROM planted_fault; END`);
  await annotate('192.168.56.21');
  const unsaved = await refresh();
  expect(alarms(unsaved)).toEqual([]);
  expect(unsaved).toMatchObject({ snapshot, storeError: expect.stringContaining('planted_fault') });

  sql('DROP TRIGGER full');
  const saved = await refresh();
  expect(saved.storeError).toBeUndefined();
  expect(saved.snapshot?.id).not.toBe(snapshot?.id);
});

test('a stopped etcd member is down at once, with nothing stale', async () => {
  await lab.stop('etcd3');
  const states = async () =>
    (await refresh()).etcd.members.map(({ name, state }) => `${name} ${state}`).sort();
  await expect.poll(states, POLL).toEqual(['etcd1 healthy', 'etcd2 healthy', 'etcd3 down']);
  await expect.poll(async () => sourceOf(await refresh(), 'etcd'), POLL).not.toHaveProperty('staleSince');
  await lab.start('etcd3');
  await expect.poll(async () => (await refresh()).verdict.level, POLL).toBe('ok');
});

test('while the API server is down the last nodes stand in, also after a restart', async () => {
  const good = await refresh();
  await lab.stop('apiserver');
  function expectOutage(seen: LiveReport) {
    const staleSince = sourceOf(good, 'kubernetes')?.readAt;
    expect(sourceOf(seen, 'kubernetes')).toMatchObject({
      state: 'failed',
      staleSince,
      problems: [{ code: 'refused' }],
    });
    expect(sourceOf(seen, 'etcd')?.state).toBe('ok');
    expect(seen.findings[0]?.check).toBe('apiserver-unreachable');
    expect(seen.cluster.uid).toBe(good.cluster.uid);
    expect(workersOf(seen)).toEqual(workersOf(good));
  }
  // A dying server resets connections before its port closes.
  await expect
    .poll(async () => sourceOf(await refresh(), 'kubernetes')?.problems[0]?.code, POLL)
    .toBe('refused');
  const outage = await report();
  expectOutage(outage);
  expectOutage(await refresh());
  await restart();
  expectOutage(await report());
  expect((await report()).snapshot).toEqual(outage.snapshot);
});

test('with etcd down too, its members are still listed, and none is healthy or the leader', async () => {
  const members = ['etcd1', 'etcd2', 'etcd3'];
  for (const member of members) await lab.stop(member);
  const seen = await refresh();
  expect(sourceOf(seen, 'etcd')).toMatchObject({ state: 'failed', staleSince: expect.any(String) });
  expect(seen.etcd.members.map(({ name }) => name).sort()).toEqual(members);
  expect(seen.etcd.members.filter(({ state, leader }) => state === 'healthy' || leader)).toEqual([]);
  for (const member of members) await lab.start(member);
});

test('the timer alone notices that the cluster is back', async () => {
  const config = path.join(folder, 'plumbline.yaml');
  writeFileSync(config, 'refreshSeconds: 5\n');
  await restart(['--config', config]);
  expect(sourceOf(await report(), 'kubernetes')?.state).toBe('failed');
  await lab.start('apiserver');
  await expect.poll(async () => (await report()).verdict.level, POLL).toBe('ok');
  expect((await report()).sources.filter(({ staleSince }) => staleSince)).toEqual([]);
});

test('no credential is in the database', async () => {
  await server.stop();
  const blobs = sql('SELECT evidence, report FROM Snapshot').flatMap(Object.values);
  const files = readdirSync(dataDir).filter((name) => name.startsWith('plumbline.db'));
  const stored = [
    ...blobs.map((blob) => gunzipSync(blob)),
    ...files.map((name) => readFileSync(path.join(dataDir, name))),
  ].join('\n');
  const keys = ['admin.key', 'etcd-client.key'].map((name) => readFileSync(lab.file(name), 'utf8'));
  const keyParts = keys.flatMap((pem) => [pem.split('\n')[2] ?? '', btoa(pem).slice(100, 160)]);
  expect(stored).toContain('worker-1');
  expect([server.token, BEARER, ...keyParts].filter((secret) => stored.includes(secret))).toEqual([]);
});
