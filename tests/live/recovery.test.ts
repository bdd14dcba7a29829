/** Nobody asks for a read here: the dashboard must notice each fault, and its end, by itself. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { sh } from '@/lib/util/shell';
import { startApiLab, type ApiLab } from '@/tests/lab/api-lab';
import { kubeconfigText, labAdmin, labCluster, listenForTest, scratchFolder } from '@/tests/lab/kubeconfigs';
import { seed } from '@/tests/lab/seed';
import { startServer } from '@/tests/lab/server';
import { buildCluster } from '@/tests/support/cluster';
import { alarms } from '@/tests/support/diagnose';
import { storeAt } from '@/tests/support/store';

const PATIENCE = { timeout: 90_000, interval: 250 };
const LONG = { timeout: 240_000 };

let lab: ApiLab;

beforeAll(async () => {
  lab = await startApiLab({ members: 3 });
  await seed(lab, buildCluster({ stackedEtcd: false }).objects);
});
afterAll(() => lab?.down());

async function dashboard(cluster: object, user: object, { flags = [], ...options } = {}) {
  const { write } = scratchFolder();
  const args = [
    '--kubeconfig',
    write('config', kubeconfigText(cluster, user)),
    '--config',
    write('p.yaml', 'refreshSeconds: 5'),
    ...flags,
  ];
  const server = await startServer({ args, ...options });
  onTestFinished(async () => void (await server.stop()));
  const get = async (route: string) => (await server.fetch(`/api/v1/${route}`)).json();
  const report = () => get('clusters/test/report');
  await expect.poll(async () => (await report()).sources[0], PATIENCE).toMatchObject({ state: 'ok' });
  const first = await report();
  return {
    server,
    report,
    async failsWith(code: string) {
      await expect
        .poll(async () => (await report()).sources[0], PATIENCE)
        .toMatchObject({ problems: [{ code }], staleSince: expect.any(String) });
      expect((await report()).nodes.length).toBeGreaterThanOrEqual(8);
    },
    async recovers() {
      await expect.poll(async () => (await report()).sources[0], PATIENCE).toMatchObject({ state: 'ok' });
      expect((await get(`snapshots/${first.snapshot.id}`)).nodes).toHaveLength(first.nodes.length);
    },
  };
}

test('a credential that is revoked, and then replaced on disk', LONG, async () => {
  const tokenOf = async (name: string) => {
    await lab.kubectl(['create', 'serviceaccount', name]);
    await lab.kubectl([
      'create',
      'clusterrolebinding',
      name,
      '--clusterrole=cluster-admin',
      `--serviceaccount=default:${name}`,
    ]);
    return lab.kubectl(['create', 'token', name]);
  };
  const { write } = scratchFolder();
  const [old, renewed] = [await tokenOf('old'), await tokenOf('renewed')];
  const { failsWith, recovers } = await dashboard(labCluster(lab), { tokenFile: write('token', old) });
  await lab.kubectl(['delete', 'serviceaccount', 'old']);
  await failsWith('credential-refused');
  write('token', renewed);
  await recovers();
});

test('a server that accepts and never answers', LONG, async () => {
  let answers = true;
  const relay = net.createServer((client) => {
    if (!answers) return;
    const upstream = net.connect(Number(new URL(lab.server).port), '127.0.0.1').on('error', () => {});
    client
      .on('close', () => upstream.destroy())
      .pipe(upstream)
      .pipe(client);
  });
  const cluster = { ...labCluster(lab), server: `https://${await listenForTest(relay)}` };
  const { failsWith, recovers } = await dashboard(cluster, labAdmin(lab));
  answers = false;
  await failsWith('timeout');
  answers = true;
  await recovers();
});

test('a full disk', LONG, async () => {
  const { folder: disk } = scratchFolder();
  const mount = sh`mount -t tmpfs -o size=8m tmpfs ${disk} && exec "$@"`;
  const { server, report, recovers } = await dashboard(labCluster(lab), labAdmin(lab), {
    launcher: ['unshare', '--map-root-user', '--mount', 'sh', '-c', mount, 'sh'],
    flags: ['--data-dir', disk],
  });
  const { snapshot } = await report();
  const ballast = `/proc/${server.child.pid}/root${disk}/ballast`;
  expect(() => writeFileSync(ballast, Buffer.alloc(9e6))).toThrow('ENOSPC');

  const advertise = (ip: string) =>
    lab.kubectl(['annotate', '--overwrite', 'node', 'worker-1', `flannel.alpha.coreos.com/public-ip=${ip}`]);
  onTestFinished(async () => void (await advertise('192.168.56.21')));
  await advertise('10.0.2.15');
  await expect
    .poll(report, PATIENCE)
    .toMatchObject({ snapshot, storeError: expect.stringContaining('disk is full') });
  expect(alarms(await report()).join()).toContain('worker-1');
  const upload = await server.fetch('/api/v1/snapshots', { method: 'POST', body: 'FLANNEL_MTU=1450\n' });
  expect((await upload.json()).error.message).toContain('disk is full');

  rmSync(ballast);
  await expect.poll(report, PATIENCE).not.toHaveProperty('storeError');
  const stored = await server.fetch(`/api/v1/snapshots/${(await report()).snapshot.id}`);
  expect(alarms(await stored.json()).join()).toContain('worker-1');
  await recovers();
});

test('etcd without quorum', LONG, async () => {
  const { report, recovers } = await dashboard(labCluster(lab), labAdmin(lab), { env: lab.env });
  const first = async () => alarms(await report())[0] ?? '';
  for (const member of ['etcd2', 'etcd3']) await lab.stop(member);
  await expect.poll(first, PATIENCE).toMatch(/^error etcd-quorum-lost/);
  expect((await report()).sources[0].state).not.toBe('ok');
  for (const member of ['etcd2', 'etcd3']) await lab.start(member);
  await expect.poll(first, PATIENCE).not.toMatch(/quorum/);
  await recovers();
});

test('a kill during a migration leaves the database as it was', LONG, async () => {
  const { folder } = scratchFolder();
  const [file, migrations] = [path.join(folder, 'plumbline.db'), path.join(folder, 'migrations')];
  cpSync('tests/fixtures/format-1/plumbline.db', file);
  cpSync('prisma/migrations', migrations, { recursive: true });
  mkdirSync(path.join(migrations, '9999_endless'));
  const endless = 'WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT x FROM n';
  writeFileSync(
    path.join(migrations, '9999_endless/migration.sql'),
    `DELETE FROM Snapshot; CREATE TABLE Filler AS ${endless};`,
  );
  const script = `import('./lib/store/migrate.ts').then(({ migrate }) => migrate(...process.argv.slice(1)))`;
  const migrating = spawn(process.execPath, ['--import', 'tsx', '-e', script, file, migrations], {
    stdio: 'inherit',
  });
  onTestFinished(() => void migrating.kill('SIGKILL'));
  const written = () => (existsSync(`${file}-wal`) ? statSync(`${file}-wal`).size : 0);
  await expect.poll(written, { ...PATIENCE, interval: 20 }).toBeGreaterThan(5e6);
  migrating.kill('SIGKILL');
  await once(migrating, 'close');

  const { store, sql } = storeAt(file);
  expect(sql('PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }]);
  expect(sql("SELECT name FROM sqlite_master WHERE name = 'Filler'")).toEqual([]);
  const [{ id }] = sql('SELECT id FROM Snapshot');
  expect((await store.snapshots.report(id))?.nodes.length).toBeGreaterThan(0);
});
