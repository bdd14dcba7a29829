import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import Database from 'libsql';
import { afterEach, beforeEach, expect, onTestFinished, test } from 'vitest';
import { spawnServer, startServer } from '@/tests/lab/server';

let folder: string;

beforeEach(() => {
  folder = mkdtempSync(path.join(tmpdir(), 'plumbline-process-'));
});
afterEach(() => rmSync(folder, { recursive: true }));

async function expectRefusal(args: string[], message: RegExp, env = {}) {
  const server = await spawnServer({ args, env });
  onTestFinished(async () => void (await server.stop()));
  expect(await server.exited).toBe(2);
  expect(server.output().trim().split('\n')).toEqual([expect.stringMatching(message)]);
}

test.each([
  [['--port', 'http'], /--port.*1 to 65535/],
  [['--host', ''], /--host/],
  [['--public-url', 'https://example.com/plumbline'], /without a path/],
  [['--config', 'missing.yaml'], /missing\.yaml/],
  [['--data-dir', '/dev/null/data'], /data folder \/dev\/null\/data cannot be used/],
])('%j is refused in one line', (args, message) => expectRefusal(args, message));

test('a short login token is refused, wherever it comes from', async () => {
  await expectRefusal([], /PLUMBLINE_TOKEN is short.*at least 16 characters/, { PLUMBLINE_TOKEN: 'admin' });
  writeFileSync(path.join(folder, 'token'), 'admin\n');
  await expectRefusal(['--data-dir', folder], /login token in \S+token is short/);
});

test('a busy port is refused in one line', async () => {
  const first = await startServer();
  onTestFinished(async () => void (await first.stop()));
  await expectRefusal(['--port', new URL(first.url).port], /the port is in use/);
});

test('a file that is not a database is refused by name', async () => {
  writeFileSync(path.join(folder, 'plumbline.db'), 'some other file\n'.repeat(100));
  await expectRefusal(['--data-dir', folder], /plumbline\.db cannot be used.*not a database/);
});

test('a database from a newer version is refused by name', async () => {
  await (await startServer({ args: ['--data-dir', folder] })).stop();
  const database = new Database(path.join(folder, 'plumbline.db'));
  database.exec(
    `INSERT INTO _prisma_migrations (id, checksum, migration_name) VALUES ('', '', '9000_future')`,
  );
  database.close();
  await expectRefusal(['--data-dir', folder], /plumbline\.db.*newer version.*9000_future/);
});

test.each(['SIGINT', 'SIGTERM'] as const)('%s stops it cleanly, with a connection open', async (signal) => {
  const server = await startServer();
  await server.fetch('/api/v1/snapshots/none');
  const before = server.output();
  expect(await server.stop(signal)).toBe(0);
  expect(JSON.parse(server.output().slice(before.length))).toMatchObject({ level: 'info', msg: 'Stopped' });
});

test('the data is private, and the token outlives a restart', async () => {
  const dataDir = path.join(folder, 'my data #1 100%?');
  const first = await startServer({ args: ['--data-dir', dataDir] });
  onTestFinished(async () => void (await first.stop()));
  expect((await first.fetch('/api/v1/snapshots/none')).status).toBe(404);
  const files = readdirSync(dataDir);
  expect(files).toEqual(expect.arrayContaining(['token', 'plumbline.db']));
  expect(['.', ...files].filter((name) => statSync(path.join(dataDir, name)).mode & 0o077)).toEqual([]);
  await first.stop();

  const second = await startServer({ args: ['--data-dir', dataDir] });
  await second.stop();
  expect(second.token).toBe(first.token);
});

test('the server ends when its worker thread crashes', async () => {
  const [preload, trigger] = [path.join(folder, 'crash.cjs'), path.join(folder, 'now')];
  writeFileSync(
    preload,
    `if (!require('worker_threads').isMainThread) setInterval(() => {
      if (require('fs').existsSync(${JSON.stringify(trigger)})) throw new Error('planted crash');
    }, 50);`,
  );
  const server = await startServer({ env: { NODE_OPTIONS: `--require ${preload}` } });
  onTestFinished(async () => void (await server.stop()));
  writeFileSync(trigger, '');
  expect(await server.exited).toBe(1);
  expect(server.output()).toContain('planted crash');
});
