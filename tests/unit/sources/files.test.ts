import { mkdirSync, symlinkSync, truncateSync } from 'node:fs';
import { expect, it } from 'vitest';
import { MAX_FILE_BYTES } from '@/lib/parse/limits';
import { readPaths } from '@/lib/sources/files';
import { scratchFolder } from '@/tests/lab/kubeconfigs';
import { buildCluster } from '@/tests/support/cluster';

const dump = buildCluster({ masters: 1, workers: 1 }).dump();

const statesOf = async (...paths: string[]) =>
  (await readPaths(paths)).sources.map(({ id, state }) => `${id} ${state}`);

it('reads a folder, and names what it skipped without failing', async () => {
  const { folder, write } = scratchFolder();
  mkdirSync(`${folder}/cp1`);
  write('cp1/nodes.txt', dump);
  write('README.md', 'Apply:\n```\nkind: Deployment\n```\n');
  write('.hidden.json', '{"kind":');
  truncateSync(write('snapshot.db', ''), MAX_FILE_BYTES + 1);
  symlinkSync(folder, `${folder}/loop`);
  expect(await statesOf(folder)).toEqual(['cp1/nodes.txt ok', `${folder} ok`]);
  expect((await readPaths([folder])).sources[1].problems[0].message).toMatch(
    /^README.md and snapshot.db were skipped/,
  );
});

it('fails a damaged dump, a missing path and a folder with nothing to read, and uses the rest', async () => {
  const [dumps, empty] = [scratchFolder(), scratchFolder()];
  dumps.write('a.json', dump.slice(0, 60));
  dumps.write('b.json', dump);
  expect(await statesOf(dumps.folder, `${empty.folder}/gone.json`, empty.folder)).toEqual([
    'a.json failed',
    'b.json ok',
    'gone.json failed',
    `${empty.folder} failed`,
  ]);
});

it('gives files of one name, or of the name of a live source, ids of their own', async () => {
  const [first, second] = [scratchFolder().write('a.json', dump), scratchFolder().write('a.json', dump)];
  const reserved = scratchFolder().write('etcd', dump);
  expect(await statesOf(first, second, first, reserved)).toEqual([
    'a.json ok',
    `${second} ok`,
    `${reserved} ok`,
  ]);
});
