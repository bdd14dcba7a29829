import { createHash, randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import Database from 'libsql';
import { z } from 'zod';

export const BUSY_TIMEOUT_MS = 5000;

/** Prisma's own table, so that its tools can read the history. */
const CREATE_HISTORY = `CREATE TABLE IF NOT EXISTS _prisma_migrations (
  id TEXT PRIMARY KEY NOT NULL, checksum TEXT NOT NULL, finished_at DATETIME, migration_name TEXT NOT NULL,
  logs TEXT, rolled_back_at DATETIME, started_at DATETIME NOT NULL DEFAULT current_timestamp,
  applied_steps_count INTEGER UNSIGNED NOT NULL DEFAULT 0)`;
const READ_HISTORY = 'SELECT migration_name AS name, checksum FROM _prisma_migrations';
const RECORD = `INSERT INTO _prisma_migrations (id, checksum, finished_at, migration_name, applied_steps_count)
  VALUES (?, ?, ?, ?, 1)`;

const History = z.array(z.object({ name: z.string(), checksum: z.string() }));

interface Migration {
  name: string;
  sql: string;
  checksum: string;
}

function readMigrations(folder: string): Migration[] {
  const names = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => entry.name);
  return names.sort().map((name) => {
    const sql = readFileSync(path.join(folder, name, 'migration.sql'), 'utf8');
    return { name, sql, checksum: createHash('sha256').update(sql).digest('hex') };
  });
}

function pending(database: Database.Database, migrations: Migration[]): Migration[] {
  const applied = History.parse(database.prepare(READ_HISTORY).all());
  for (const { name, checksum } of applied) {
    const known = migrations.find((migration) => migration.name === name);
    if (!known) throw new Error(`a newer version of Plumbline wrote it (migration ${name})`);
    if (known.checksum !== checksum) throw new Error(`migration ${name} has changed since it was applied`);
  }
  return migrations.filter(({ name }) => !applied.some((done) => done.name === name));
}

/** Brings a database up to date, wholly or not at all. Several processes may do so at once. */
export function migrate(file: string, migrationsFolder: string): void {
  const migrations = readMigrations(migrationsFolder);
  const database = new Database(file);
  try {
    database.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    // Prisma alters a table by rebuilding it, which would delete its children while foreign keys are on.
    // They cannot be turned off inside a transaction.
    database.exec('PRAGMA journal_mode = WAL; PRAGMA foreign_keys = OFF');
    const applyPending = database.transaction(() => {
      database.exec(CREATE_HISTORY);
      for (const { name, sql, checksum } of pending(database, migrations)) {
        database.exec(sql);
        const orphans = database.prepare('PRAGMA foreign_key_check').all();
        if (orphans.length > 0) throw new Error(`migration ${name} would leave rows without their parent`);
        database.prepare(RECORD).run(randomUUID(), checksum, new Date().toISOString(), name);
      }
    });
    applyPending.immediate();
  } finally {
    database.close();
  }
}
