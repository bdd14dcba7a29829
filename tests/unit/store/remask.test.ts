import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import Database from 'libsql';
import { expect, test, vi } from 'vitest';
import { readExport } from '@/lib/report/export-file';
import { remask } from '@/lib/store/remask';
import { PRIVATE, SECRET } from '@/tests/support/leaks';
import { storeAt, testFolder } from '@/tests/support/store';

// The first release made these from tests/fixtures/leaks, with a link of each sort for every paste.
const FOLDER = 'tests/fixtures/before-masks';
const LINKS: Record<string, { snapshot: string; real: string; pseudonyms: string }> = JSON.parse(
  readFileSync(`${FOLDER}/links.json`, 'utf8'),
);
const BLOBS = [
  'Snapshot.evidence',
  'Snapshot.report',
  'Share.content',
  'AddedEvidence.evidence',
  'Join.record',
  'JoinEvidence.evidence',
];

function oldStore(original = `${FOLDER}/plumbline.db`) {
  const file = path.join(testFolder(), 'test.db');
  copyFileSync(original, file);
  const { store, sql } = storeAt(file);
  function run(statements: string) {
    const database = new Database(file);
    database.exec(statements);
    database.close();
  }
  run("UPDATE Share SET expiresAt = '2999-01-01T00:00:00.000+00:00'");
  const blobsOf = (place: string) =>
    sql(`SELECT ${place.split('.')[1]} AS blob FROM "${place.split('.')[0]}"`).map(({ blob }) =>
      Buffer.from(blob),
    );
  const leakingIn = (place: string) => blobsOf(place).filter((blob) => SECRET.test(String(gunzipSync(blob))));
  const revision = () => sql('PRAGMA user_version')[0].user_version;
  return { file, store, sql, run, blobsOf, leakingIn, revision, upgrade: () => remask(file, () => {}) };
}

test('no stored secret is left in a row, a free page or the log', () => {
  const { file, run, sql, leakingIn, revision, upgrade } = oldStore();
  run(
    "UPDATE Snapshot SET headline = 'http://bob:a/CANARY@proxy', findings = json_set(findings, '$.sources[0].label', 'http://bob:a/CANARY@proxy')",
  );
  run(
    "INSERT INTO AuditEntry (user, action, subject) VALUES ('', '', hex(zeroblob(9000)) || 'CANARY'); DELETE FROM AuditEntry WHERE user = ''",
  );
  const leaking = BLOBS.flatMap(leakingIn);
  expect(BLOBS.filter((place) => leakingIn(place).length === 0)).toEqual(['Join.record']);

  upgrade();
  expect(BLOBS.flatMap(leakingIn)).toEqual([]);
  const disk = Buffer.concat([file, `${file}-wal`].filter(existsSync).map((each) => readFileSync(each)));
  expect(SECRET.test(disk.toString('latin1'))).toBe(false);
  // A gzip stream ends in its text's checksum and length.
  expect(leaking.filter((blob) => disk.includes(blob.subarray(-8)))).toEqual([]);
  expect(sql('PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }]);
  expect(revision()).toBe(1);
});

test('every link goes on working, on the same machine and finding, and leaks nothing', async () => {
  const { store, upgrade } = oldStore();
  const opened = (sort: string) =>
    Promise.all(Object.values(LINKS).map((link) => store.shares.open(link[sort])));
  const openingOf = ({ report, selection }) => [
    report.findings.find(({ id }) => id === selection.finding)?.check,
    report.nodes.find(({ name }) => name === selection.node)?.roles,
  ];
  const [real, hidden] = [await opened('real'), await opened('pseudonyms')];
  expect(JSON.stringify(hidden)).toMatch(/quuxcorp/);

  upgrade();
  expect(JSON.stringify(await opened('real'))).not.toMatch(SECRET);
  expect((await opened('real')).map(openingOf)).toEqual(real.map(openingOf));
  const mended = await opened('pseudonyms');
  expect(JSON.stringify(mended)).not.toMatch(PRIVATE);
  expect(mended.map((link) => link?.report.pseudonyms)).toEqual(hidden.map(() => true));
  expect(openingOf(mended[0])).toEqual(['overlay-port-blocked', ['worker']]);
});

test('what holds no secret stays as it was, and nothing is done twice', () => {
  const { file, blobsOf, upgrade } = oldStore('tests/fixtures/format-1/plumbline.db');
  const before = BLOBS.map(blobsOf);
  upgrade();
  expect(BLOBS.map(blobsOf)).toEqual(before);
  const warn = vi.fn();
  remask(file, warn);
  expect(warn).not.toHaveBeenCalled();
});

test('a start that is cut off serves nothing, and the next one finishes', () => {
  const { run, leakingIn, revision, upgrade } = oldStore();
  const { snapshot } = LINKS['short-bootstrap-token.txt'];
  run(
    `CREATE TRIGGER cut BEFORE UPDATE ON Share WHEN old.snapshotId = '${snapshot}' BEGIN SELECT RAISE(ABORT, 'cut off'); END`,
  );
  expect(upgrade).toThrow('cut off');
  expect(revision()).toBeLessThan(0);
  run('DROP TRIGGER cut');
  upgrade();
  expect([BLOBS.flatMap(leakingIn), revision()]).toEqual([[], 1]);
});

test('a blob that cannot be read is passed over, and a link that cannot be mended ends', async () => {
  const { store, run, revision, upgrade } = oldStore();
  const { snapshot, real, pseudonyms } = LINKS['secrets-in-a-quoted-line.txt'];
  run(
    `UPDATE Snapshot SET evidence = x'00' WHERE id = '${snapshot}'; UPDATE "Join" SET record = x''; UPDATE AddedEvidence SET evidence = 'a'`,
  );
  upgrade();
  const served = [await store.snapshots.report(snapshot), (await store.shares.open(real))?.report];
  expect(served.map((report) => report?.findings[0].check)).toEqual([
    'kubelet-not-running',
    'kubelet-not-running',
  ]);
  expect(JSON.stringify(served)).not.toMatch(SECRET);
  expect([await store.shares.open(pseudonyms), revision()]).toEqual([null, 1]);
});

test('a snapshot file of the first release is masked as it is read', () => {
  const bytes = readFileSync(`${FOLDER}/export.snapshot.json`);
  expect(String(bytes)).toMatch(SECRET);
  expect(JSON.stringify(readExport(bytes))).not.toMatch(SECRET);
});
