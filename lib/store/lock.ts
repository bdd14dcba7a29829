import { closeSync, openSync } from 'node:fs';
import Database from 'libsql';

/** Holds a file against other processes, until it is released or this process ends in any way. Null if one holds it. */
export function lock(file: string): { release(): void } | null {
  closeSync(openSync(file, 'a', 0o600));
  const database = new Database(file);
  try {
    // With no journal nothing is written, so this works on a full disk.
    database.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    return { release: () => void database.close() };
  } catch (error) {
    database.close();
    if (error instanceof Database.SqliteError && error.code === 'SQLITE_BUSY') return null;
    throw error;
  }
}
