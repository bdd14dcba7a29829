import { cpSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import Database from 'libsql';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { PAGE_SIZE } from '@/lib/store/history-store';
import { migrate } from '@/lib/store/migrate';
import type { Store } from '@/lib/store/store';
import { diagnose } from '@/tests/support/diagnose';
import { duplicatePodCidr } from '@/tests/support/faults';
import { storeAt, testFolder, testStore } from '@/tests/support/store';

const REPORT = diagnose((cluster) => duplicatePodCidr(cluster, 'worker-1', 'worker-2'));
const DAY_MS = 86_400_000;
const SHOWN = { report: REPORT, selection: { node: 'worker-1' }, pseudonyms: false };

vi.setConfig({ testTimeout: 30_000 });

let store: Store;
let sql;

beforeEach(() => {
  ({ store, sql } = testStore());
});
afterEach(() => vi.useRealTimers());

/** "b<a" is a finding b that a explains. */
function snapshot(findings: string[], { name = 'prod', daysOld = 0 } = {}) {
  const report = {
    ...REPORT,
    createdAt: new Date(Date.now() - daysOld * DAY_MS).toISOString(),
    cluster: { ...REPORT.cluster, name },
    findings: findings.map((finding) => {
      const [id, causedBy = null] = finding.split('<');
      return { ...REPORT.findings[0], id, check: id, causedBy };
    }),
  };
  return { report, evidence: { sources: [], observations: [] }, digest: crypto.randomUUID() };
}

const add = async (findings: string[] = [], { address = 'api', name = 'prod', daysOld = 0 } = {}) =>
  (await store.clusters.addIfChanged({ address }, snapshot(findings, { name, daysOld }))).id;

const page = (before?: string) => store.history.page(1, before);
const ids = async () => (await page()).snapshots.map(({ id }) => id).reverse();
const eventsOf = ({ appeared, cleared }) =>
  [...appeared.map(({ id }) => `+${id}`), ...cleared.map(({ id }) => `-${id}`)].join(' ');
const events = async () => (await page()).snapshots.map(eventsOf).reverse();
const skipSeconds = (seconds: number) => vi.setSystemTime(Date.now() + seconds * 1000);

describe('the timeline', () => {
  test('says what appeared and cleared, also after a snapshot between is deleted', async () => {
    await add(['a']);
    const between = await add(['a', 'b', 'c']);
    await add(['b']);
    expect(await events()).toEqual(['+a', '+b +c', '-a -c']);
    await store.snapshots.remove(between);
    expect(await events()).toEqual(['+a', '+b -a']);
  });

  test('leaves symptoms out, and does not call a finding cleared that has become one', async () => {
    for (const findings of [['a'], ['b', 'a<b', 'c<b'], ['c']]) await add(findings);
    expect(await events()).toEqual(['+a', '+b', '+c -b']);
  });

  test('compares each context with itself, and a new name with what went before', async () => {
    await add(['a', 'b'], { name: 'admin' });
    await add(['a'], { name: 'viewer' });
    await add(['a', 'b', 'c'], { name: 'admin' });
    expect(await events()).toEqual(['+a +b', '-b', '+c']);
  });

  test('comes in pages, whose events cross the boundary, and reads no blob', async () => {
    for (let n = 0; n < PAGE_SIZE + 2; n++) await add([`f${n}`]);
    sql(`UPDATE Snapshot SET report = x'00', evidence = x'00' RETURNING id`);
    const first = await page();
    expect([first.snapshots.length, first.total, first.more]).toEqual([PAGE_SIZE, PAGE_SIZE + 2, true]);
    expect(eventsOf(first.snapshots.at(-1))).toBe('+f2 -f1');
    const second = await page(first.snapshots.at(-1).id);
    expect([second.snapshots.map(eventsOf), second.more]).toEqual([['+f1 -f0', '+f0'], false]);
  });

  test("does not go on from an unknown snapshot, or from another cluster's", async () => {
    await add();
    expect([await page('none'), await page(await add([], { address: 'other' }))]).toEqual([null, null]);
  });

  test('covers snapshots from before the timeline, each with its own key for pseudonyms', async () => {
    const [file, older] = ['old.db', 'migrations'].map((name) => path.join(testFolder(), name));
    cpSync('prisma/migrations', older, {
      recursive: true,
      filter: (from) => !(parseInt(path.basename(from)) > 3),
    });
    migrate(file, older);
    const database = new Database(file);
    database.exec('INSERT INTO Cluster (id) VALUES (1)');
    for (const id of ['a', 'b']) {
      const blob = `x'${gzipSync(JSON.stringify(snapshot([id]).report)).toString('hex')}'`;
      database.exec(`INSERT INTO Snapshot VALUES
        (NULL, '${id}', 1, 'prod', '${REPORT.createdAt}', 1, '', 'error', '', 8, 1, 0, ${blob}, ${blob}, NULL)`);
    }
    database.close();

    ({ store, sql } = storeAt(file));
    expect(await events()).toEqual(['+a', '+b -a']);
    expect(sql('SELECT DISTINCT pseudonymKey FROM Snapshot WHERE length(pseudonymKey) = 48')).toHaveLength(2);
  });
});

describe('retention', () => {
  test('keeps the last snapshot that had no error, however many follow', async () => {
    const healthy = { ...snapshot([]), report: diagnose(() => {}) };
    await store.clusters.addIfChanged({ address: 'api' }, healthy);
    const { id } = await store.clusters.addIfChanged({ address: 'api' }, { ...healthy, digest: 'later' });
    const later = [await add(['a'], { name: null }), await add(['b'], { name: null })];
    await store.history.prune({ days: 90, snapshots: 1 });
    expect(await ids()).toEqual([id, later[1]]);
  });

  test('keeps the newest of each cluster by number', async () => {
    const other = await add([], { address: 'other' });
    const own = [await add(), await add(), await add()];
    await store.history.prune({ days: 90, snapshots: 2 });
    expect(sql('SELECT id FROM Snapshot ORDER BY sequence').map(({ id }) => id)).toEqual([
      other,
      ...own.slice(1),
    ]);
  });

  test('goes by age too, however many days are allowed', async () => {
    const all = [await add([], { daysOld: 31 }), await add([], { daysOld: 29 }), await add()];
    await store.history.prune({ days: 1e15, snapshots: 1e15 });
    expect(await ids()).toEqual(all);
    await store.history.prune({ days: 30, snapshots: 100 });
    expect(await ids()).toEqual(all.slice(1));
  });

  test('spares pinned and shared snapshots, the newest, and diagnoses', async () => {
    const old = { daysOld: 100 };
    const [pinned, shared, , newest] = [
      await add([], old),
      await add([], old),
      await add([], old),
      await add([], old),
    ];
    const diagnosis = await store.snapshots.add(snapshot([], old));
    await store.snapshots.annotate(pinned, { pinned: true });
    await store.shares.create(shared, SHOWN, 60);
    await store.history.prune({ days: 1, snapshots: 1 });
    expect(await ids()).toEqual([pinned, shared, newest]);

    skipSeconds(61);
    await store.history.prune({ days: 1, snapshots: 1 });
    expect(await ids()).toEqual([pinned, newest]);
    expect(await store.snapshots.diagnoses(9)).toMatchObject([{ id: diagnosis.id }]);
  });
});

describe('a link', () => {
  test('opens until it expires, and its secret is not stored', async () => {
    const { secret, expiresAt } = await store.shares.create(await add(), SHOWN, 60);
    expect(await store.shares.open(secret)).toEqual({ ...SHOWN, expiresAt });
    expect(JSON.stringify(sql('SELECT * FROM Share'))).not.toContain(secret);
    expect(await store.shares.list()).toMatchObject([{ title: 'prod', expiresAt }]);
    expect((await page()).snapshots[0].shared).toBe(true);

    vi.setSystemTime(expiresAt);
    expect([await store.shares.open(secret), await store.shares.list()]).toEqual([null, []]);
    expect((await page()).snapshots[0].shared).toBe(false);
  });

  test('dies when it is revoked, or its snapshot is deleted', async () => {
    const id = await add();
    const [revoked, other] = [
      await store.shares.create(id, SHOWN, 60),
      await store.shares.create(id, SHOWN, 60),
    ];
    await store.shares.revoke(revoked.id);
    expect(await store.shares.open(revoked.secret)).toBeNull();
    expect(await store.shares.open(other.secret)).not.toBeNull();
    await store.snapshots.remove(id);
    expect(await store.shares.open(other.secret)).toBeNull();
  });

  test('that is malformed reaches no query', async () => {
    sql('DROP TABLE Share');
    for (const secret of ['', ' ', '%', '\0', 'a'.repeat(47), `${'a'.repeat(48)}\n`]) {
      expect(await store.shares.open(secret)).toBeNull();
    }
    await expect(store.shares.open('a'.repeat(48))).rejects.toThrow(/Share/);
  });
});

test("a mute replaces its like, ends by itself, and is one cluster's", async () => {
  const mute = { check: 'a', node: null, reason: 'first', until: null };
  const until = new Date(Date.now() + 60_000).toISOString();
  await store.mutes.put(['api'], mute);
  const onNode = await store.mutes.put(['api'], { ...mute, node: 'w1' });
  const timed = await store.mutes.put(['new', 'api'], { ...mute, reason: 'second', until });
  expect(new Set(await store.mutes.list(['new', 'api']))).toEqual(new Set([onNode, timed]));
  expect([await store.mutes.list(['other']), await store.mutes.remove(['other'], onNode.id)]).toEqual([
    [],
    false,
  ]);
  skipSeconds(61);
  expect(await store.mutes.list(['new', 'api'])).toEqual([onNode]);
});
