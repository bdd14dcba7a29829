import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import Database from 'libsql';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { migrate } from '@/lib/store/migrate';
import { missingMigration } from '@/scripts/schema-diff';

const SHIPPED = 'prisma/migrations';
const SCHEMA = readFileSync('prisma/schema.prisma', 'utf8');

let folder, file, migrations;

beforeEach(() => {
  folder = mkdtempSync(path.join(tmpdir(), 'plumbline-migrate-'));
  file = path.join(folder, 'test.db');
  migrations = path.join(folder, 'migrations');
  cpSync(SHIPPED, migrations, { recursive: true });
});
afterEach(() => rmSync(folder, { recursive: true }));

function addMigration(name, sql) {
  mkdirSync(path.join(migrations, name), { recursive: true });
  writeFileSync(path.join(migrations, name, 'migration.sql'), sql);
}

function query(sql) {
  const database = new Database(file);
  const rows = database.prepare(sql).all();
  database.close();
  return rows;
}

function storeClusterWithAddress() {
  migrate(file, migrations);
  query(`INSERT INTO Cluster (id, uid) VALUES (1, 'a') RETURNING id`);
  query(`INSERT INTO ClusterAddress VALUES ('https://api', 1) RETURNING address`);
}

test('the migrations match the schema', { timeout: 30_000 }, async () => {
  expect(await missingMigration(SCHEMA, SHIPPED)).toBeNull();
});

test('a migration that rebuilds a table keeps the rows that refer to it', { timeout: 30_000 }, async () => {
  storeClusterWithAddress();
  const changed = SCHEMA.replace('model Cluster {', 'model Cluster {\n  starred Boolean @default(false)');
  const sql = await missingMigration(changed, migrations);
  expect(sql).toContain('DROP TABLE "Cluster"');

  addMigration('9000_star', sql);
  migrate(file, migrations);
  expect(query('SELECT address FROM ClusterAddress')).toEqual([{ address: 'https://api' }]);
  expect(await missingMigration(changed, migrations)).toBeNull();
});

test.each([
  ['bad SQL', 'DELETE FROM ClusterAddress; NONSENSE;', /syntax error/],
  ['rows without their parent', 'DELETE FROM Cluster;', /9000_bad would leave rows/],
])('a migration with %s changes nothing', (_, sql, message) => {
  storeClusterWithAddress();
  addMigration('9000_bad', sql);
  expect(() => migrate(file, migrations)).toThrow(message);
  expect(query('SELECT uid FROM Cluster JOIN ClusterAddress ON clusterId = id')).toEqual([{ uid: 'a' }]);
  migrate(file, SHIPPED);
});

test('a database from a newer version is refused by the name of its migration', () => {
  addMigration('9000_future', 'CREATE TABLE Future (id INTEGER);');
  migrate(file, migrations);
  expect(() => migrate(file, SHIPPED)).toThrow(/newer version.*9000_future/);
});

test('a migration that was edited after it ran is refused', () => {
  addMigration('9000_edited', 'CREATE TABLE One (id INTEGER);');
  migrate(file, migrations);
  addMigration('9000_edited', 'CREATE TABLE Two (id INTEGER);');
  expect(() => migrate(file, migrations)).toThrow(/9000_edited has changed/);
});
