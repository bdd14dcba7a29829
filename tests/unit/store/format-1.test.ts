import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { analyse } from '@/lib/report/analyse';
import { readExport } from '@/lib/report/export-file';
import { renderMarkdown } from '@/lib/report/markdown';
import { alarms } from '@/tests/support/diagnose';
import { testStore } from '@/tests/support/store';

// Every later version must open these files. Never make them again: add a folder for a new format.
const FOLDER = 'tests/fixtures/format-1';
const LINK_SECRET = '4153252f660cd2eeef0d34b8e957cf5b64d612a730e42498';
const ALARMS = ['error vtep-mac-duplicate worker-1 worker-2'];

const readFixture = () => readExport(readFileSync(`${FOLDER}/export.snapshot.json`));

test('the export opens, and its evidence can be checked again', () => {
  const { evidence, report, label } = readFixture();
  expect([label, report.nodes.length, alarms(report)]).toEqual(['After the clone', 3, ALARMS]);
  expect(renderMarkdown(report)).toContain('worker-2');
  expect(alarms(analyse(evidence, { now: new Date() }))).toEqual(ALARMS);
});

test('its report says that its fixes are out of date, and a recheck does not', () => {
  const { evidence, report } = readFixture();
  expect(renderMarkdown(report)).toMatch(/fixes .* are out of date/);
  expect(renderMarkdown(analyse(evidence, { now: new Date() }))).not.toContain('out of date');
});

test('the database opens, with the same snapshot, its link and a mute', { timeout: 30_000 }, async () => {
  const { store } = testStore(`${FOLDER}/plumbline.db`);
  const { evidence, report, label } = readFixture();
  const { snapshots } = await store.history.page(await store.clusters.idOf({ address: 'api' }));
  expect(snapshots).toMatchObject([{ label, pinned: true, shared: true, appeared: [{ severity: 'error' }] }]);
  expect(await store.snapshots.report(snapshots[0].id)).toEqual(report);
  expect(await store.snapshots.evidence(snapshots[0].id)).toEqual(evidence);
  expect(await store.shares.open(LINK_SECRET)).toMatchObject({ report, selection: { node: 'worker-2' } });
  expect(await store.mutes.list(['api'])).toMatchObject([
    { check: 'vtep-mac-duplicate', node: 'worker-2', reason: 'To be rebuilt', until: null },
  ]);
});
