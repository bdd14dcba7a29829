import { readdirSync } from 'node:fs';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startServer, type TestServer } from '@/tests/lab/server';
import { buildCluster } from '@/tests/support/cluster';
import { alarms } from '@/tests/support/diagnose';
import { duplicateVtepMac } from '@/tests/support/faults';

const LIMIT = 256 * 1024 ** 2;

let server: TestServer;

beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server?.stop());

const get = async (route: string) => (await server.fetch(`/api/v1/${route}`)).json();
const upload = (body: BodyInit, headers = {}) =>
  server.fetch('/api/v1/snapshots', { method: 'POST', body, headers });

async function reportOf(response: Response) {
  expect(response.status).toBe(201);
  return get(`snapshots/${(await response.json()).id}`);
}

test('pasted text becomes a snapshot', async () => {
  const cluster = buildCluster();
  duplicateVtepMac(cluster, 'worker-1', 'worker-2');
  const report = await reportOf(await upload(cluster.dump()));
  expect(report.nodes).toHaveLength(8);
  expect(alarms(report)).toEqual(['error vtep-mac-duplicate worker-1 worker-2']);
});

test('files of the same name are both read, in any encoding, and an unusable one is named', async () => {
  const [first, second] = buildCluster().nodes.map((node) => JSON.stringify(node));
  const form = new FormData();
  form.append('file', new Blob([`${first}`]), 'nœud.json');
  form.append('file', new Blob([Buffer.from(`\ufeff${second}`, 'utf16le')]), 'nœud.json');
  form.append('note', 'it broke on Tuesday');
  const report = await reportOf(await upload(form));
  expect(report.nodes.map(({ name }) => name)).toEqual(['cp-1', 'cp-2']);
  expect(report.sources.map(({ id, state }) => `${id} ${state}`)).toEqual([
    'nœud.json ok',
    'nœud.json (2) ok',
    'note failed',
  ]);
});

test.each(['', 'hello', '{"kind": "List", "items": [{'])('%j is a 422 that says why', async (body) => {
  const response = await upload(body);
  expect(response.status).toBe(422);
  expect((await response.json()).error.message).toMatch(/^Nothing usable was sent\. \S/);
});

test('a broken multipart body is a 400', async () => {
  expect((await upload('--x\r\n', { 'content-type': 'multipart/form-data; boundary=x' })).status).toBe(400);
});

test.each([
  ['states a length over the limit', { 'content-length': LIMIT + 1 }, 1],
  ['runs past the limit', {}, LIMIT + 1],
])('a body that %s is refused before it ends', async (_, headers, sent) => {
  const answer = await new Promise((resolve, reject) => {
    const options = { method: 'POST', headers: { ...headers, authorization: `Bearer ${server.token}` } };
    const sending = request(`${server.url}/api/v1/snapshots`, options, async (response) => {
      resolve([response.statusCode, await json(response)]);
      sending.destroy();
    });
    sending.on('error', reject).write(Buffer.alloc(sent));
  });
  expect(answer).toEqual([
    413,
    { error: { code: 'too-large', message: expect.stringContaining('256 MiB') } },
  ]);
});

test.each([
  ['snapshots/none', 'not-found'],
  ['clusters/none/report', 'not-found'],
  ['examples/..%2Fprisma/report', 'not-found'],
  ['no/such/route', 'not-found'],
  ['clusters/100%/report', 'bad-path'],
])('%s is an ApiError', async (route, code) => {
  expect((await get(route)).error.code).toBe(code);
});

test('with no kubeconfig there are no clusters, and every example has a report', async () => {
  expect(await get('clusters')).toEqual({ clusters: [] });
  const { examples } = await get('examples');
  const folders = readdirSync('examples', { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(examples.length).toBeGreaterThan(0);
  expect(examples).toHaveLength(folders.length);
  for (const { name, title } of examples) {
    const report = await get(`examples/${name}/report`);
    expect(report.cluster.name).toBe(title);
    expect(report.nodes.length).toBeGreaterThan(0);
  }
});
