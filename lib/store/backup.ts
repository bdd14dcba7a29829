import { existsSync } from 'node:fs';
import Database from 'libsql';
import { BUSY_TIMEOUT_MS } from './migrate';
import { revocationsOf, revokedIn } from './revocations';
import { replaceFile } from '@/lib/sources/whole-file';

const DELETIONS = [
  'DELETE FROM Share WHERE id = ?',
  'DELETE FROM UploadToken WHERE id = ?',
  "DELETE FROM AddedEvidence WHERE kind = 'agent-report' AND tokenId = ?",
];

function withDatabase(file: string, work: (database: Database.Database) => void): void {
  const database = new Database(file);
  try {
    database.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    work(database);
  } finally {
    database.close();
  }
}

/** Copies one consistent state of a database that may be in use. `target` appears only once it is whole. */
export function backUp(file: string, target: string): void {
  if (!existsSync(file)) throw new Error(`there is no database at ${file}`);
  if (existsSync(target)) throw new Error('that file exists already');
  replaceFile(target, (draft) => {
    withDatabase(file, (database) => database.prepare('VACUUM INTO ?').run([draft]));
    // What was revoked on a full disk still has its row.
    withDatabase(draft, (copy) => {
      copy.exec('PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF');
      for (const id of revokedIn(revocationsOf(file)))
        for (const deletion of DELETIONS) copy.prepare(deletion).run([id]);
    });
  });
}
