import { copyFileSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readExport, writeExport } from '@/lib/report/export-file';
import { STEPS } from '@/lib/report/upgrade';
import { remask } from '@/lib/store/remask';
import { storeAt, testFolder } from '@/tests/support/store';

const FOLDER = 'tests/fixtures/format-1';
const LINK_SECRET = '4153252f660cd2eeef0d34b8e957cf5b64d612a730e42498';
const EXPORT = readFileSync(`${FOLDER}/export.snapshot.json`);
const { evidence, report } = readExport(EXPORT);
const AT = '2025-01-01T00:00:00.000Z';
const PIECE = {
  key: 'paste 1',
  kind: 'paste',
  label: 'A paste',
  host: null,
  takenAt: null,
  evidence,
} as const;

/** Raises the format for one test, with a step that signs all that it is given. */
function addStep(name: string) {
  const signing = (shape) => (older) => ({ ...older, steps: [...(older.steps ?? []), `${name} ${shape}`] });
  const gist = (older) => ({ ...older, findings: older.findings.map((each) => ({ ...each, title: name })) });
  STEPS.push({ evidence: signing('evidence'), report: signing('report'), join: signing('join'), gist });
  onTestFinished(() => void STEPS.pop());
}

/** The first release's database, with a row of format 1 in each table that it lacks. */
async function oldStore() {
  const file = path.join(testFolder(), 'test.db');
  copyFileSync(`${FOLDER}/plumbline.db`, file);
  const { store, sql } = storeAt(file);
  const [piece] = await store.added.put(['api'], [PIECE]);
  await store.joins.save({ id: 'j', createdAt: AT, identity: { address: 'api' } }, false);
  await store.joins.addUpload('j', { kind: 'output', addedAt: AT, evidence });
  return { file, store, sql, piece };
}

async function expectAllUpgraded({ store, piece }, ...names: string[]) {
  const steps = (shape) => ({ steps: names.map((name) => `${name} ${shape}`) });
  const [newEvidence, newReport] = [
    { ...evidence, ...steps('evidence') },
    { ...report, ...steps('report') },
  ];
  expect(await store.clusters.newest({ address: 'api' }, 'any')).toEqual({
    evidence: newEvidence,
    report: newReport,
  });
  expect(await store.shares.open(LINK_SECRET)).toMatchObject({
    report: newReport,
    selection: { node: 'worker-2' },
  });
  const [listed] = await store.added.list(['api']);
  expect(await store.added.evidence(['api'], listed)).toEqual(newEvidence);
  expect(await store.added.evidenceById(piece)).toEqual(newEvidence);
  expect([await store.joins.get('j'), ...(await store.joins.list(['api']))]).toMatchObject([
    steps('join'),
    steps('join'),
  ]);
  expect(await store.joins.uploads('j')).toMatchObject([{ evidence: newEvidence }]);
}

const appearedIn = async (store) =>
  (await store.history.page(await store.clusters.idOf({ address: 'api' }))).snapshots[0].appeared;

test('every old row is found, and read through each step in turn', async () => {
  const old = await oldStore();
  await appearedIn(old.store);
  addStep('second');
  addStep('third');
  await expectAllUpgraded(old, 'second', 'third');
  expect(await appearedIn(old.store)).toMatchObject([{ title: 'third' }]);
});

test('a gist that is made from an upgraded report is never taken for an old one', async () => {
  const { store, sql } = await oldStore();
  sql('UPDATE Snapshot SET findings = NULL RETURNING id');
  addStep('second');
  for (let read = 0; read < 2; read++)
    expect(await appearedIn(store)).toMatchObject([{ title: report.findings[0].title }]);
});

test('what is written again has the new format, so no step is applied twice', async () => {
  const { store, piece } = await oldStore();
  addStep('second');
  await store.added.rewrite(piece, await store.added.evidenceById(piece), AT);
  await store.joins.save(await store.joins.get('j'), false);
  const [{ id }] = await store.added.list(['api']);
  expect(await store.added.evidenceById(id)).toMatchObject({ steps: ['second evidence'] });
  expect(await store.joins.get('j')).toMatchObject({ steps: ['second join'] });
});

test('masking again rewrites old rows in the new format', async () => {
  const old = await oldStore();
  addStep('second');
  remask(old.file, () => {});
  expect(old.sql('SELECT format FROM Snapshot UNION SELECT format FROM Share')).toEqual([{ format: 2 }]);
  await expectAllUpgraded(old, 'second');
  expect(await appearedIn(old.store)).toMatchObject([{ severity: 'error' }]);
});

test('an old snapshot file is upgraded once, and a newer one is refused', () => {
  addStep('second');
  const opened = readExport(EXPORT);
  expect(opened).toMatchObject({
    evidence: { steps: ['second evidence'] },
    report: { steps: ['second report'] },
  });
  const written = writeExport(opened);
  expect(readExport(written)).toEqual(opened);
  STEPS.pop();
  expect(() => readExport(written)).toThrow(
    'The snapshot file has format 2, and this version reads up to 1.',
  );
});

test.each(['Snapshot', 'Share', 'AddedEvidence', 'Join', 'JoinEvidence'])(
  'a newer row in %s is refused by name',
  async (table) => {
    const old = await oldStore();
    old.sql(`UPDATE "${table}" SET format = 2 RETURNING format`);
    expect(() => storeAt(old.file)).toThrow(`a newer version of Plumbline wrote it (format 2 in ${table})`);
  },
);
