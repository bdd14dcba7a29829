import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, writeSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import Database from 'libsql';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sh } from '@/lib/util/shell';
import { kubeconfigText, scratchFolder } from '@/tests/lab/kubeconfigs';
import { CLI, freePorts, run } from '@/tests/lab/lab';
import { startServer, type TestServer } from '@/tests/lab/server';
import { buildCluster } from '@/tests/support/cluster';
import { storeAt, testFolder } from '@/tests/support/store';

const WRITER = ['--import', 'tsx', 'tests/support/snapshot-writer.ts'];

const idsIn = (output: string, verb: string) =>
  [...output.matchAll(new RegExp(`^${verb} (\\w{32})$`, 'gm'))].map(([, id]) => id);

async function expectWhole(file: string, acknowledged: string[]) {
  const { store, sql } = storeAt(file);
  expect(sql('PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }]);
  const present = sql('SELECT id FROM Snapshot').map(({ id }) => id);
  expect(present).toEqual(expect.arrayContaining(acknowledged));
  for (const id of present) {
    expect((await store.snapshots.report(id))?.nodes).toHaveLength(8);
    expect((await store.snapshots.evidence(id))?.sources[0]?.label).toHaveLength(200_000);
  }
}

test(
  'a kill while snapshots are being written loses none that was stored',
  { timeout: 300_000 },
  async () => {
    const file = path.join(testFolder(), 'plumbline.db');
    let output = '';
    // Enough for the journal to be folded into the database on the way.
    for (const enough of [3, 25, 60]) {
      const writer = spawn(process.execPath, [...WRITER, file], { stdio: ['ignore', 'pipe', 'inherit'] });
      onTestFinished(() => void writer.kill('SIGKILL'));
      const closed = once(writer, 'close');
      writer.stdout.on('data', (chunk) => (output += chunk));
      await expect.poll(() => idsIn(output, 'stored').length, { timeout: 90_000 }).toBeGreaterThan(enough);
      writer.kill('SIGKILL');
      expect(await closed).toEqual([null, 'SIGKILL']);
    }
    await expectWhole(file, idsIn(output, 'stored'));
  },
);

test('a full disk is named, loses no snapshot, and is written to again once it has room', async () => {
  const [disk, copy] = [testFolder(), testFolder()];
  const script = sh`mount -t tmpfs -o size=3m tmpfs ${disk} && head -c 1000000 /dev/zero > ${disk}/ballast &&
    ${process.execPath} ${WRITER} ${disk}/plumbline.db ${disk}/ballast && cp ${disk}/plumbline.db* ${copy}`;
  const { stdout } = await promisify(execFile)('unshare', ['--map-root-user', '--mount', 'sh', '-c', script]);

  expect(stdout).toMatch(/^failed .*disk is full/m);
  const stored = idsIn(stdout, 'stored');
  expect(stored.length).toBeGreaterThan(5);
  expect(idsIn(stdout, 'read')).toEqual(stored.slice(0, -1));
  await expectWhole(path.join(copy, 'plumbline.db'), stored);
});

/** A real file system of 4 MiB, which only the commands that `launcher` runs can see at `folder`. */
async function smallDisk() {
  const folder = testFolder();
  const script = sh`mount -t tmpfs -o size=4m tmpfs ${folder} && echo mounted && exec cat`;
  const holder = spawn('unshare', ['--map-root-user', '--mount', 'sh', '-c', script]);
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, 'data');
  const launcher = [
    'nsenter',
    `--target=${holder.pid}`,
    '--user',
    '--mount',
    '--preserve-credentials',
    `--wd=${process.cwd()}`,
  ];
  const inside = (...command: string[]) => run(launcher[0], [...launcher.slice(1), ...command]);
  const fill = (spare = 0) =>
    inside(
      'sh',
      '-c',
      sh`cat /dev/zero >> ${folder}/ballast; truncate -s -${String(spare)} ${folder}/ballast`,
    );
  return { folder, launcher, inside, fill };
}

/** Gives a function that starts a dashboard of one cluster, whose API is down. */
async function dashboardIn(dataDir: string, launcher: string[] = []) {
  const port = await freePorts(2);
  const kubeconfig = scratchFolder().write(
    'config',
    kubeconfigText({ server: `https://127.0.0.1:${port + 1}` }, {}),
  );
  return async () => {
    const args = ['--data-dir', dataDir, '--port', `${port}`, '--kubeconfig', kubeconfig];
    const server = await startServer({ args, launcher });
    onTestFinished(async () => void (await server.stop()));
    return server;
  };
}

const post = async (server: TestServer, route: string, body?: string) =>
  (await server.fetch(`/api/v1/${route}`, { method: 'POST', body })).json();

test('on a full disk, people log in and read, and a link, a token and a session end for good', async () => {
  const { folder, launcher, inside, fill } = await smallDisk();
  const start = await dashboardIn(folder, launcher);
  let server = await start();
  const logIn = async () => ({
    cookie: (await fetch(server.loginUrl, { redirect: 'manual' })).headers.get('set-cookie').split(';')[0],
  });
  const snapshot = await post(server, 'snapshots', buildCluster().dump());
  const share = await post(server, `snapshots/${snapshot.id}/shares`);
  const token = await post(server, 'clusters/test/upload-tokens');
  await fill();
  // SQLite's journal may have room left of its own.
  await expect
    .poll(async () => (await post(server, 'clusters/test/upload-tokens')).error?.message)
    .toMatch(/full/);
  const [ended, kept] = [await logIn(), await logIn()];
  const statuses = () =>
    Promise.all(
      [
        fetch(share.url),
        fetch(`${server.url}/api/v1/collector`, { headers: { authorization: `Bearer ${token.token}` } }),
        ...[ended, kept].map((headers) =>
          fetch(`${server.url}/api/v1/snapshots/${snapshot.id}`, { headers }),
        ),
      ].map(async (response) => (await response).status),
    );
  expect(await statuses()).toEqual([200, 200, 200, 200]);

  for (const route of [`shares/${share.id}`, `clusters/test/upload-tokens/${token.id}`, 'session'])
    expect((await fetch(`${server.url}/api/v1/${route}`, { method: 'DELETE', headers: ended })).status).toBe(
      204,
    );
  expect(await statuses()).toEqual([404, 401, 401, 200]);
  expect((await (await server.fetch('/api/v1/shares')).json()).shares).toEqual([]);

  const copy = path.join(testFolder(), 'copy.db');
  const backUp = (file: string) => inside(process.execPath, CLI, 'backup', file, '--data-dir', folder);
  await expect(backUp(`${folder}/copy.db`)).rejects.toThrow(/No backup was written.*full/);
  expect(await inside('ls', '-A', folder)).not.toContain('copy');
  await backUp(copy);
  expect(storeAt(copy).sql('SELECT id FROM Share')).toEqual([]);

  for (const signal of ['SIGKILL', 'SIGTERM'] as const) {
    await server.stop(signal);
    await fill();
    server = await start();
    expect(await statuses()).toEqual([404, 401, 401, 200]);
  }
});

test('a dashboard that was stopped starts on a disk that has filled up since', async () => {
  const { folder, launcher, inside, fill } = await smallDisk();
  const start = await dashboardIn(folder, launcher);
  const first = await start();
  const { id } = await post(first, 'snapshots', buildCluster().dump());
  await first.stop();
  // The last connection to close takes the journal and its index away.
  await inside(process.execPath, CLI, 'backup', path.join(testFolder(), 'copy.db'), '--data-dir', folder);
  await fill();
  expect((await (await start()).fetch(`/api/v1/snapshots/${id}`)).status).toBe(200);
});

test('a file that finds room for only a part of itself is left as it was', async () => {
  const { folder, inside, fill } = await smallDisk();
  await inside('sh', '-c', sh`echo old > ${folder}/file`);
  await fill(8192);
  const script = `require('./lib/sources/whole-file.ts').writeWhole(process.argv[1], 'new'.repeat(50000))`;
  await expect(inside(process.execPath, '--import=tsx', '-e', script, `${folder}/file`)).rejects.toThrow(
    'ENOSPC',
  );
  expect(await inside('sh', '-c', sh`cd ${folder} && ls -A && cat file`)).toBe('ballast\nfile\nold\n');
});

describe('zeroed pages in the database', () => {
  const ADVICE = /plumbline\.db is damaged.*put a backup in its place/;
  const storeOk = async (server: TestServer) =>
    /^plumbline_store_ok\S* (\d)/m.exec(await (await server.fetch('/metrics')).text())?.[1];

  /** Gives a function that zeroes the last of the pages that the condition selects. */
  async function withSnapshots() {
    const folder = testFolder();
    const [file, start] = [path.join(folder, 'plumbline.db'), await dashboardIn(folder)];
    const server = await start();
    for (let n = 0; n < 3; n++) await post(server, 'snapshots', buildCluster().dump());
    await server.fetch('/api/v1/clusters/test/report');
    expect(await storeOk(server)).toBe('1');
    function zero(condition: string) {
      const database = new Database(file);
      database.exec('PRAGMA busy_timeout = 5000; PRAGMA wal_checkpoint(TRUNCATE)');
      const [{ page }] = database
        .prepare(
          `SELECT pageno AS page FROM dbstat WHERE name = 'Snapshot' AND ${condition} ORDER BY path DESC LIMIT 1`,
        )
        .all();
      database.close();
      const descriptor = openSync(file, 'r+');
      writeSync(descriptor, Buffer.alloc(4096), 0, 4096, (page - 1) * 4096);
      closeSync(descriptor);
    }
    return { file, start, server, zero };
  }

  test.each(["pagetype = 'leaf'", "pagetype = 'overflow'"])(
    'are found at the start, where %s',
    async (condition) => {
      const { file, start, server: first, zero } = await withSnapshots();
      await first.stop();
      zero(condition);
      const before = readFileSync(file);
      const server = await start();
      await expect.poll(server.output).toMatch(ADVICE);
      expect((await (await server.fetch('/api/v1/clusters/test/report')).json()).storeError).toMatch(ADVICE);
      expect(await storeOk(server)).toBe('0');
      expect((await post(server, 'snapshots', buildCluster().dump())).error.message).toMatch(ADVICE);
      await server.stop();
      expect(readFileSync(file).equals(before)).toBe(true);
    },
  );

  test('are found while it runs, by the first read that meets them', async () => {
    const { server, zero } = await withSnapshots();
    zero("pagetype = 'leaf'");
    const lists = ['snapshots', 'clusters/test/snapshots'].map(async (route) =>
      (await server.fetch(`/api/v1/${route}`)).text(),
    );
    expect((await Promise.all(lists)).join()).toMatch(ADVICE);
    expect(await storeOk(server)).toBe('0');
  });
});
