import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { causeOf } from '@/lib/server/errors';
import type { NewSnapshot } from '@/lib/store/snapshot-store';
import { Store } from '@/lib/store/store';
import { diagnose } from './diagnose';

// A program that stores snapshots until it is killed or a write fails, and prints each one's id once it is stored.
// After a failure it reads them all, removes the ballast file to make room, and stores one more.

/** Should the test itself be killed, this must not fill the real disk. */
const MOST = 2000;

const [file = '', ballast = ''] = process.argv.slice(2);
const store = new Store(file, 'prisma/migrations');
const report = diagnose(() => {});
const ids: string[] = [];

async function add() {
  // Random, so that each write spans many pages.
  const label = randomBytes(100_000).toString('hex');
  const source = { id: 'noise', kind: 'file', label, state: 'ok', readAt: null, problems: [] };
  const snapshot = { evidence: { sources: [source], observations: [] }, report, digest: label.slice(0, 64) };
  const { id } = await store.clusters.addIfChanged({ address: 'api' }, snapshot as NewSnapshot);
  ids.push(id);
  console.log(`stored ${id}`);
}

try {
  while (ids.length < MOST) await add();
} catch (error) {
  console.log(`failed ${causeOf(error)}`);
}
for (const id of ids) if (await store.snapshots.evidence(id)) console.log(`read ${id}`);
rmSync(ballast);
await add();
await store.close();
