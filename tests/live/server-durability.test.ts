import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { sh } from '@/lib/util/shell';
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
