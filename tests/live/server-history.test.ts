import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { kubeconfigText } from '@/tests/lab/kubeconfigs';
import { freePorts } from '@/tests/lab/lab';
import { startServer, type TestServer } from '@/tests/lab/server';
import { buildCluster } from '@/tests/support/cluster';
import { duplicateVtepMac } from '@/tests/support/faults';

// These tests are one story, in order. The cluster never answers, and changes by what is pasted into it.

const NAME = 'acme-prod';
const CLUSTER = `clusters/${NAME}`;
const CHECK = 'vtep-mac-duplicate';
const LABEL = 'Tuesday’s "outage"\r\n../x';
const REASON = 'waiting for the vendor';
const FORMATS = ['snapshot', 'markdown', 'csv', 'html', 'report'];

const folder = mkdtempSync(path.join(tmpdir(), 'plumbline-history-'));
let server: TestServer;
let broken: string;

const send = (method: string, route: string, body?: unknown) =>
  server.fetch(`/api/v1/${route}`, { method, body: typeof body === 'string' ? body : JSON.stringify(body) });
const get = async (route: string) => (await send('GET', route)).json();
const history = () => get(`${CLUSTER}/snapshots`);
const exported = async (id: string, query: string) =>
  (await send('GET', `snapshots/${id}/export?${query}`)).text();
const mutedIn = ({ findings }) => findings.find(({ check }) => check === CHECK).muted?.reason;

async function create(route: string, body?: unknown) {
  const response = await send('POST', route, body);
  expect(response.status).toBe(201);
  return response.json();
}

async function start(settings = {}) {
  await server?.stop();
  const config = path.join(folder, 'plumbline.yaml');
  writeFileSync(config, stringify({ clusters: [{ name: NAME, kubeconfig: 'config' }], ...settings }));
  server = await startServer({ args: ['--config', config, '--data-dir', path.join(folder, 'data')] });
}

beforeAll(async () => {
  const address = `https://127.0.0.1:${await freePorts()}`;
  writeFileSync(path.join(folder, 'config'), kubeconfigText({ server: address }, { token: 'unused' }, NAME));
  await start();
  await send('POST', `${CLUSTER}/refresh`);
});
afterAll(async () => {
  await server?.stop();
  rmSync(folder, { recursive: true });
});

test('a change is on the timeline, and can be named and pinned', async () => {
  const cluster = buildCluster({ nameOf: (index) => `zebra${index}` });
  duplicateVtepMac(cluster, 'zebra4', 'zebra5');
  await create(`${CLUSTER}/evidence`, cluster.dump());
  broken = (await get(`${CLUSTER}/report`)).snapshot.id;
  await send('PATCH', `snapshots/${broken}`, { label: ` ${LABEL} ` });
  await send('PATCH', `snapshots/${broken}`, { pinned: true });

  const { snapshots, total } = await history();
  expect([total, snapshots[0]]).toMatchObject([2, { id: broken, label: LABEL, pinned: true, machines: 8 }]);
  expect(snapshots[0].appeared).toContainEqual(
    expect.objectContaining({ id: expect.stringContaining(CHECK) }),
  );
  expect((await get(`snapshots/${broken}`)).stored).toMatchObject({ cluster: NAME, imported: false });
});

test('a mute applies at once, stores no snapshot, and stays in a link as it was', async () => {
  const before = await get(`${CLUSTER}/report`);
  const checks = new Set(before.findings.map(({ check }) => check));
  const mutes = [];
  for (const check of checks) mutes.push(await create(`${CLUSTER}/mutes`, { check, reason: REASON }));
  const muted = await get(`${CLUSTER}/report`);
  expect([mutedIn(muted), mutedIn(await get(`snapshots/${broken}`))]).toEqual([REASON, REASON]);
  expect(muted.verdict).not.toEqual(before.verdict);
  expect((await get('clusters')).clusters[0].verdict).toEqual(muted.verdict);
  expect((await history()).snapshots[0].verdict).toEqual(muted.verdict);
  expect((await (await send('POST', `${CLUSTER}/refresh`)).json()).snapshot.id).toBe(broken);

  const { url } = await create(`snapshots/${broken}/shares`);
  for (const { id } of mutes) expect((await send('DELETE', `${CLUSTER}/mutes/${id}`)).status).toBe(204);
  expect(mutedIn(await get(`${CLUSTER}/report`))).toBeUndefined();
  expect(await (await fetch(url)).text()).toContain(REASON);
});

test('pseudonyms are stable, and leave no name, label or reason in any file or link', async () => {
  await create(`${CLUSTER}/mutes`, { check: CHECK, reason: REASON });
  const PRIVATE = /zebra|acme|Tuesday|vendor/;
  for (const format of FORMATS) {
    const response = await send(
      'GET',
      `snapshots/${broken}/export?format=${format}&pseudonyms=true&node=zebra4`,
    );
    const text = await response.text();
    expect(response.status).toBe(200);
    expect(`${response.headers.get('content-disposition')} ${text}`.match(PRIVATE)?.[0]).toBeUndefined();
    expect(await exported(broken, `format=${format}&pseudonyms=true`)).toBe(text);
    expect(await exported(broken, `format=${format}`)).toContain('zebra4');
  }
  const { url } = await create(`snapshots/${broken}/shares`, {
    pseudonyms: true,
    selection: { node: 'zebra4' },
  });
  const page = await (await fetch(url)).text();
  expect(page).toContain(CHECK);
  expect(page.match(PRIVATE)?.[0]).toBeUndefined();
});

test("a download's name is plain, whatever the label", async () => {
  const { headers } = await send('GET', `snapshots/${broken}/export?format=csv`);
  expect(headers.get('content-disposition')).toMatch(
    /^attachment; filename="plumbline-Tuesday-s-outage-x-[\dT-]+\.csv"$/,
  );
});

test('an export is imported whole', async () => {
  const file = await exported(broken, 'format=snapshot');
  const { id } = await create('imports', file);
  expect(await exported(id, 'format=snapshot')).toBe(file);
  expect((await get(`snapshots/${id}`)).stored).toMatchObject({
    label: LABEL,
    imported: true,
    cluster: null,
  });
});

const FILE = readFileSync('tests/fixtures/format-1/export.snapshot.json', 'utf8');

test.each([
  ['cut short', FILE.slice(0, 2000), /damaged/],
  ['changed', FILE.replace('worker-1', 'worker-9'), /checksum/],
  ['of a newer format', FILE.replace('"format":1', '"format":99'), /format 99/],
  ['empty', '', /not a Plumbline snapshot/],
])('an import that is %s is refused by name', async (_, file, cause) => {
  const before = await get('snapshots');
  const response = await send('POST', 'imports', file);
  expect([response.status, (await response.json()).error.message]).toEqual([
    422,
    expect.stringMatching(cause),
  ]);
  expect(await get('snapshots')).toEqual(before);
});

test('a recheck leaves the original and the timeline as they were', async () => {
  const before = [await history(), await get(`snapshots/${broken}`)];
  const recheck = await get(`snapshots/${(await create(`snapshots/${broken}/rechecks`)).id}`);
  expect(recheck.stored).toMatchObject({ recheckOf: broken, cluster: null });
  expect(recheck.findings).toEqual(before[1].findings);
  expect([await history(), await get(`snapshots/${broken}`)]).toEqual(before);
});

test.each([
  ['POST', `${CLUSTER}/mutes`, { check: 'nope', reason: 'r' }, /no check "nope"/],
  ['POST', `${CLUSTER}/mutes`, { check: CHECK, reason: ' ' }, /reason/],
  ['POST', `${CLUSTER}/mutes`, { check: CHECK, reason: 'r', until: '2020-01-01' }, /has passed/],
  ['POST', `${CLUSTER}/mutes`, { check: CHECK, reason: 'r', until: 'soon' }, /until/],
  ['POST', 'snapshots/x/shares', { pseudonym: true }, /pseudonym/],
  ['POST', 'snapshots/x/shares', { expiresInSeconds: 1e9 }, /expiresInSeconds/],
  ['PATCH', 'snapshots/x', '{', /JSON/],
  ['GET', 'snapshots/x/export?format=pdf', undefined, /format/],
  ['GET', 'snapshots/x/export?pseudonym=true', undefined, /pseudonym/],
])('%s %s with %j is 400', async (method, route, body, cause) => {
  const response = await send(method, route, body);
  expect([response.status, (await response.json()).error.message]).toEqual([
    400,
    expect.stringMatching(cause),
  ]);
});

test('deleting the newest snapshot ends its links, and the cluster stores its state again', async () => {
  expect((await send('DELETE', `snapshots/${broken}`)).status).toBe(204);
  expect((await send('GET', `snapshots/${broken}`)).status).toBe(404);
  expect(await get('shares')).toEqual({ shares: [], publicUrl: null });
  const { snapshot } = await get(`${CLUSTER}/report`);
  expect((await history()).snapshots[0]).toMatchObject({ id: snapshot.id, label: null, machines: 8 });
});

test('after a restart, retention and the mutes of plumbline.yaml apply beside the stored mute', async () => {
  await start({
    retention: { snapshots: 1 },
    mutes: [{ check: CHECK, node: 'zebra9', reason: 'in the file' }],
  });
  await expect.poll(async () => (await history()).total, { timeout: 30_000 }).toBe(1);
  const { mutes } = await get(`${CLUSTER}/mutes`);
  expect(mutes.map(({ from }) => from)).toEqual(['dashboard', 'settings']);
  expect((await send('DELETE', `${CLUSTER}/mutes/${encodeURIComponent(mutes[1].id)}`)).status).toBe(403);
});
