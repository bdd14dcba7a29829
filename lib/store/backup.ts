import { closeSync, existsSync, openSync, renameSync, rmSync } from 'node:fs';
import Database from 'libsql';
import { BUSY_TIMEOUT_MS } from './migrate';

/** Copies one consistent state of a database that may be in use. `target` appears only once it is whole. */
export function backUp(file: string, target: string): void {
  if (!existsSync(file)) throw new Error(`there is no database at ${file}`);
  if (existsSync(target)) throw new Error('that file exists already');
  const partial = `${target}.partial-${process.pid}`;
  closeSync(openSync(partial, 'wx', 0o600));
  const database = new Database(file);
  try {
    database.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    database.prepare('VACUUM INTO ?').run([partial]);
    renameSync(partial, target);
  } finally {
    database.close();
    rmSync(partial, { force: true });
  }
}
