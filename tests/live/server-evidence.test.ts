import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { gunzipSync } from 'node:zlib';
import Database from 'libsql';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { COLLECTOR_SCRIPT } from '@/lib/collector/script';
import type { AddedSummary, LiveReport } from '@/lib/server/api-types';
import { startApiLab, type ApiLab } from '@/tests/lab/api-lab';
import { scratchFolder } from '@/tests/lab/kubeconfigs';
import { seed } from '@/tests/lab/seed';
import { startServer, type TestServer } from '@/tests/lab/server';
import { buildCluster } from '@/tests/support/cluster';
import { hostReport, inventory, networkReport, nodeTable, session } from '@/tests/support/host-inputs';

const run = promisify(execFile);
const POLL = { timeout: 50_000, interval: 500 };

const folder = mkdtempSync(path.join(tmpdir(), 'plumbline-evidence-'));
const dataDir = path.join(folder, 'data');
const kubeconfig = path.join(folder, 'kubeconfig');

let lab: ApiLab;
let server: TestServer;

/** An API server that takes connections and never answers. */
const sockets: Socket[] = [];
const silent = createServer((socket) => sockets.push(socket.on('error', () => {})));

async function restart(...args: string[]) {
  await server?.stop();
  server = await startServer({ args: ['--data-dir', dataDir, ...args], env: { KUBECONFIG: kubeconfig } });
}

const send = (method: string, route: string, body?: BodyInit) =>
  server.fetch(`/api/v1/${route}`, { method, body });
const get = async (route: string) => (await send('GET', route)).json();
const report = (cluster = 'lab'): Promise<LiveReport> => get(`clusters/${cluster}/report`);
const listed = async (cluster = 'lab'): Promise<AddedSummary[]> =>
  (await get(`clusters/${cluster}/evidence`)).evidence;
const machine = async (name: string, cluster = 'lab') =>
  (await report(cluster)).nodes.find((node) => node.name === name);

async function add(body: BodyInit, route = 'clusters/lab/evidence', method = 'POST') {
  const response = await send(method, route, body);
  expect(response.status, await response.clone().text()).toBe(201);
  return response.json();
}

beforeAll(async () => {
  await once(silent.listen(0, '127.0.0.1'), 'listening');
  lab = await startApiLab();
  await seed(lab, buildCluster({ stackedEtcd: false }).objects);
  const config = parse(readFileSync(lab.kubeconfig, 'utf8'));
  const { port } = silent.address() as AddressInfo;
  config.clusters.push({ name: 'silent', cluster: { server: `https://127.0.0.1:${port}` } });
  config.contexts.push({ name: 'silent', context: { cluster: 'silent', user: 'admin' } });
  writeFileSync(kubeconfig, stringify(config));
  await restart();
  await send('POST', 'clusters/lab/refresh');
});

afterEach(async () => {
  for (const { id } of await listed()) await send('DELETE', `clusters/lab/evidence/${id}`);
});

afterAll(async () => {
  await server?.stop();
  await lab?.down();
  sockets.forEach((socket) => socket.destroy());
  silent.close();
  rmSync(folder, { recursive: true, force: true });
});

describe('evidence in a live cluster', () => {
  test('joins the report at once, and leaves it when removed', async () => {
    const time = new Date();
    const { evidence } = await add(hostReport('worker-1', { time }));
    expect(evidence).toMatchObject([{ kind: 'host-report', host: 'worker-1', stale: false }]);
    expect(await listed()).toEqual(evidence);
    expect(await listed('silent')).toEqual([]);
    expect((await machine('worker-1'))?.hostEvidence).toEqual({ time: time.toISOString() });

    expect((await send('DELETE', `clusters/silent/evidence/${evidence[0].id}`)).status).toBe(404);
    expect((await send('DELETE', `clusters/lab/evidence/${evidence[0].id}`)).status).toBe(204);
    expect((await machine('worker-1'))?.hostEvidence).toBeNull();
  });

  test("a host's new report replaces its last, and is a change only if a setting differs", async () => {
    await add(hostReport('worker-1') + hostReport('worker-2', { address: '10.9.0.2' }));
    const { snapshot } = await report();
    await add(hostReport('worker-1'));
    expect((await listed()).map(({ host }) => host)).toEqual(['worker-2', 'worker-1']);
    expect((await (await send('POST', 'clusters/lab/refresh')).json()).snapshot).toEqual(snapshot);
    await add(
      hostReport('worker-1', { more: 'plumbline$ sysctl net.ipv4.ip_forward\nnet.ipv4.ip_forward = 0' }),
    );
    expect((await report()).snapshot).not.toEqual(snapshot);
  });

  test('pastes are dated when added, keep their own ids, and are not there twice', async () => {
    for (const host of ['worker-1', 'worker-2', 'worker-1']) await add(session(host));
    const [second] = await listed();
    const { sources, added } = await report();
    expect(added).toHaveLength(2);
    expect(new Set(sources.map(({ id }) => id)).size).toBe(sources.length);
    expect(sources.find(({ kind }) => kind === 'file')?.readAt).toBe(second?.addedAt);
  });

  test('`host` owns what names no host, and a bad one is refused', async () => {
    const bare = session('any').replace('root@any:~#', '$');
    await add(bare, 'clusters/lab/evidence?host=worker-3');
    expect((await machine('worker-3'))?.hostEvidence).not.toBeNull();
    expect((await send('POST', 'clusters/lab/evidence?host=my%20host', bare)).status).toBe(400);
  });

  test('a paste does not override what the API says now', async () => {
    await add(nodeTable(['worker-1', 'NotReady'], ['deleted-1', 'Ready']));
    expect((await machine('worker-1'))?.status).toBe('ready');
    expect(await machine('deleted-1')).toBeUndefined();
  });

  test('an inventory is set, replaced and removed', async () => {
    const put = (text: string) => add(text, 'clusters/lab/inventory', 'PUT');
    await put(inventory('worker-1', 'lost-1'));
    expect((await machine('lost-1'))?.status).toBe('never-joined');
    const { evidence } = await put(inventory('worker-1', 'lost-2'));
    expect(await machine('lost-1')).toBeUndefined();
    expect((await send('PUT', 'clusters/lab/inventory', session('worker-1'))).status).toBe(422);
    expect((await machine('lost-2'))?.status).toBe('never-joined');
    await send('DELETE', `clusters/lab/evidence/${evidence[0].id}`);
    expect(await machine('lost-2')).toBeUndefined();
  });

  test('it counts before the API server has ever answered, and after a restart', async () => {
    await add(hostReport('first-master'), 'clusters/silent/evidence');
    for (const step of [async () => {}, restart]) {
      await step();
      const { sources, nodes } = await report('silent');
      expect(sources[0]?.problems).toEqual([{ code: 'timeout', message: 'It has not answered yet.' }]);
      expect(nodes.map(({ name }) => name)).toEqual(['first-master']);
    }
  });

  test('all but an inventory stop counting once stale', async () => {
    await add(hostReport('worker-1'));
    await add(inventory('lost-1'), 'clusters/lab/inventory', 'PUT');
    await restart(
      '--config',
      scratchFolder().write('plumbline.yaml', 'refreshSeconds: 5\nstaleAfterSeconds: 5'),
    );
    await expect.poll(async () => (await machine('worker-1'))?.hostEvidence, POLL).toBeNull();
    expect((await listed()).map(({ kind, stale }) => [kind, stale])).toEqual([
      ['host-report', true],
      ['inventory', false],
    ]);
    expect((await machine('lost-1'))?.status).toBe('never-joined');
    await restart();
  });
});

describe('an upload token', () => {
  const make = (query = '') => add('', `clusters/lab/upload-tokens${query}`);
  const post = (token: string, body: string, cluster = 'lab') =>
    fetch(`${server.url}/api/v1/clusters/${cluster}/evidence`, {
      method: 'POST',
      body,
      headers: { authorization: `Bearer ${token}` },
    });

  test('fetches the collector and posts a report with curl, at the URL in the data folder', async () => {
    const curl = ['-fsS', '--noproxy', '*', '-H', `Authorization: Bearer ${(await make()).token}`];
    const url = readFileSync(path.join(dataDir, 'url'), 'utf8').trim();
    const script = await run('curl', [...curl, `${url}/api/v1/collector`]);
    expect(script.stdout).toContain('\nnode worker-4 192.168.56.24 10.244.6.0\n');
    expect(script.stdout.replace(/^PEER_LIST='[^']*'/m, "PEER_LIST=''")).toBe(COLLECTOR_SCRIPT);
    const file = scratchFolder().write('report.txt', hostReport('worker-4'));
    await run('curl', [...curl, '--data-binary', `@${file}`, `${url}/api/v1/clusters/lab/evidence`]);
    expect((await machine('worker-4'))?.hostEvidence).not.toBeNull();
  });

  test.each([
    ['a paste', session('worker-1'), 'lab', 403],
    ['a paste beside a report', hostReport('worker-1') + session('worker-2'), 'lab', 403],
    ['two reports', hostReport('worker-1') + hostReport('worker-2'), 'lab', 403],
    ['a report for another cluster', hostReport('worker-1'), 'silent', 403],
    ['more than 4 MiB', hostReport('worker-1', { more: '\n'.repeat(4 * 2 ** 20) }), 'lab', 413],
  ])('cannot send %s', async (_, body, cluster, status) => {
    expect((await post((await make()).token, body, cluster)).status).toBe(status);
    expect(await listed()).toEqual([]);
  });

  test('is listed without its secret, and ends when revoked or expired', async () => {
    const { token, ...about } = await make();
    expect((await get('clusters/lab/upload-tokens')).tokens).toContainEqual(about);
    expect((await send('DELETE', `clusters/lab/upload-tokens/${about.id}`)).status).toBe(204);
    expect((await post(token, hostReport('worker-1'))).status).toBe(401);

    const brief = await make('?seconds=1');
    await expect.poll(async () => (await post(brief.token, '')).status, POLL).toBe(401);
    expect((await send('POST', 'clusters/lab/upload-tokens?seconds=0')).status).toBe(400);
  });
});

describe('diagnoses', () => {
  test('a preview says what was understood, and stores nothing', async () => {
    const before = await get('snapshots');
    const preview = await (
      await send('POST', 'previews', `It broke on Tuesday.\n${session('worker-1')}`)
    ).json();
    expect(preview).toMatchObject({ unusable: null, needsHost: false });
    expect(preview.sources[0].parts).toMatchObject([
      { formats: [], unread: [[1, 1]] },
      { host: 'worker-1', formats: [expect.any(String)], unread: [] },
    ]);
    expect(await get('snapshots')).toEqual(before);
  });

  test('adding to one makes another, and leaves it as it was', async () => {
    const first = await add(session('one'), 'snapshots');
    const before = await get(`snapshots/${first.id}`);
    const second = await add(session('two', '10.9.0.2'), `snapshots/${first.id}/evidence`);
    const both = await get(`snapshots/${second.id}`);
    expect(both.nodes.map(({ name }) => name)).toEqual(['one', 'two']);
    expect(both.sources.map(({ id }) => id)).toEqual(['pasted text', 'pasted text (2)']);
    expect(await get(`snapshots/${first.id}`)).toEqual(before);
    expect((await get('snapshots')).snapshots.slice(0, 2)).toMatchObject([second, first]);
    expect((await send('POST', 'snapshots/none/evidence', session('one'))).status).toBe(404);
  });
});

function everythingStored(): string {
  const database = new Database(path.join(dataDir, 'plumbline.db'));
  database.exec('PRAGMA busy_timeout = 5000');
  const blobs = database
    .prepare(
      'SELECT report AS blob FROM Snapshot UNION ALL SELECT evidence FROM Snapshot UNION ALL SELECT evidence FROM AddedEvidence',
    )
    .all() as { blob: ArrayBuffer }[];
  database.close();
  const files = readdirSync(dataDir).map((name) => readFileSync(path.join(dataDir, name), 'latin1'));
  return [...files, ...blobs.map(({ blob }) => String(gunzipSync(blob)))].join('\n');
}

test('secrets in pastes, files and archives reach no answer, output or database file', async () => {
  const joinSecret = 'planted000000001';
  const certificateKey = 'ab12'.repeat(16);
  const text = [
    session('worker-1'),
    `root@worker-1:~# kubeadm join 10.0.0.10:6443 --token abcdef.${joinSecret} --certificate-key ${certificateKey}`,
    '[preflight] Running pre-flight checks',
    'root@worker-1:~# mysql -pplanted-argument',
    'ERROR 1045',
    'root@worker-1:~# cat /etc/sysconfig/docker',
    'HTTPS_PROXY=http://me:planted-proxy@proxy.example.com:3128',
    'root@worker-1:~# cat /etc/kubernetes/cloud.conf',
    '[Global]\nauth-url=https://keystone.example.com/v3\npassword=planted-password',
    'root@worker-1:~# cat /etc/kubernetes/pki/sa.key',
    '-----BEGIN RSA PRIVATE KEY-----\nplantedKeyMaterial\n-----END RSA PRIVATE KEY-----',
  ].join('\n');
  const hosts = inventory('worker-1 ansible_password=planted-ansible');
  const pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'app', namespace: 'default' },
    spec: { containers: [{ name: 'app', env: [{ name: 'DB', value: 'planted-environment' }] }] },
  };
  const scratch = scratchFolder();
  const files = Object.entries({ 'session.txt': text, 'hosts.ini': hosts, 'pod.json': JSON.stringify(pod) });
  const paths = files.map(([name, content]) => scratch.write(name, content));
  const archive = path.join(scratch.folder, 'all.tar.gz');
  await run('tar', ['-czf', archive, '-C', scratch.folder, ...files.map(([name]) => name)]);
  const form = new FormData();
  for (const file of [...paths, archive])
    form.append('file', new Blob([readFileSync(file)]), path.basename(file));

  const { token } = await add('', 'clusters/lab/upload-tokens');
  const answers = [await add(hosts, 'clusters/lab/inventory', 'PUT')];
  for (const body of [text, form]) {
    answers.push(await add(body), await report(), await (await send('POST', 'previews', body)).json());
    answers.push(await get(`snapshots/${(await add(body, 'snapshots')).id}`));
  }
  const seen = [JSON.stringify(answers), server.output(), everythingStored()].join('\n');
  expect(seen).toContain('all.tar.gz/session.txt');
  expect(seen.match(new RegExp(`(planted|${certificateKey}|${token}).{0,80}`, 'g'))).toBeNull();
});

describe('an agent token', () => {
  async function newAgent() {
    const { id, token } = await (await send('POST', 'clusters/lab/upload-tokens?for=agent')).json();
    const ask = (route: string, body?: string) =>
      fetch(`${server.url}/api/v1/clusters/${route}`, {
        method: body ? 'POST' : 'GET',
        headers: { authorization: `Bearer ${token}` },
        body,
      });
    return { id, ask };
  }

  test("reads one Node's peers, which added evidence cannot name", async () => {
    const { ask } = await newAgent();
    await add(nodeTable(['pasted', 'Ready']));
    expect(await (await ask('lab/peers?node=worker-1')).text()).toMatch(/^node worker-2 \d/m);
    expect((await ask('lab/peers?node=pasted')).status).toBe(404);
    expect((await ask('silent/peers?node=worker-1')).status).toBe(403);
  });

  test("adds a Node's network beside its full report, until it is revoked", async () => {
    const { id, ask } = await newAgent();
    const post = async (text: string) => (await ask('lab/agent-reports?interval=60', text)).status;
    await add(hostReport('worker-1'));
    expect([await post(hostReport('worker-2')), await post(nodeTable(['x', 'Ready']))]).toEqual([403, 403]);
    expect([await post(networkReport('deleted')), await post(networkReport('worker-1'))]).toEqual([201, 201]);
    const kinds = async () => (await report()).added.map(({ kind, host }) => `${kind} ${host}`);
    await expect.poll(kinds, POLL).toEqual(['host-report worker-1', 'agent-report worker-1']);
    expect(await machine('deleted')).toBeUndefined();

    await send('DELETE', `clusters/lab/upload-tokens/${id}`);
    expect(await kinds()).toEqual(['host-report worker-1']);
    expect(await post(networkReport('worker-1'))).toBe(401);
  });
});
