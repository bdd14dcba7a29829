import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import Database from 'libsql';
import { onTestFinished } from 'vitest';
import { Store } from '@/lib/store/store';

/** A folder that lasts as long as the test. */
export function testFolder() {
  const folder = mkdtempSync(path.join(tmpdir(), 'plumbline-store-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** A store on the file, which is closed with the test. `sql` goes past it, to the database. */
export function storeAt(file: string) {
  const store = new Store(file, 'prisma/migrations');
  onTestFinished(() => store.close());
  function sql(statement: string) {
    const database = new Database(file);
    const rows = database.prepare(statement).all();
    database.close();
    return rows;
  }
  return { store, sql };
}

/** An empty store, or one on a copy of a database. */
export function testStore(original?: string) {
  const file = path.join(testFolder(), 'test.db');
  if (original) copyFileSync(original, file);
  return storeAt(file);
}
