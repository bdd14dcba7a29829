import { execFile } from 'node:child_process';
import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { BUSY_TIMEOUT_MS } from './migrate';
import type { PrismaClient } from '@/lib/generated/prisma/client';

/** Up to this size the first check takes a moment, and writes wait for it. */
const SMALL_BYTES = 64 * 2 ** 20;
const CHECK_EVERY_MS = 86_400_000;

const DAMAGED = /disk image is malformed|not a database|SQLITE_CORRUPT|SQLITE_NOTADB/;
const READS = /^(find|count|aggregate|groupBy|\$queryRaw)/;

/** SQLite does not notice when a row's last page is zeroed. These rows end in gzip, which never ends in zeros. */
const LAST_COLUMNS = {
  Snapshot: 'evidence',
  Share: 'content',
  AddedEvidence: 'evidence',
  Join: 'record',
  JoinEvidence: 'evidence',
};

const CHECKS = [
  "SELECT 1 FROM pragma_quick_check(1) WHERE quick_check != 'ok'",
  ...Object.entries(LAST_COLUMNS).map(
    ([table, column]) => `SELECT 1 FROM "${table}" WHERE substr(${column}, -4) = zeroblob(4) LIMIT 1`,
  ),
];

/** libsql blocks its thread, and a busy thread would hold up the server's exit. So a process runs the checks. */
const CHECKER = `const [library, file, ...checks] = process.argv.slice(1);
const database = new (require(library))(file);
database.exec('PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA query_only = ON');
if (checks.some((check) => database.prepare(check).all().length > 0)) console.error('SQLITE_CORRUPT');`;

export const isDamage = (error: unknown): boolean => DAMAGED.test(String(error));

export const RECOVERY =
  'Stop Plumbline, move plumbline.db and its -wal and -shm files to another folder, and put a backup in its place, ' +
  'or start without one. See "A damaged database" in docs/deploying.md';

/** Looks for damage in the background and in every query's error. Once there is any, nothing more is written. */
export class DamageWatch {
  /** What is wrong, and what to do. */
  found?: string;
  #firstLook?: Promise<unknown>;
  #onFound?: (message: string) => void;
  readonly #closed = new AbortController();

  constructor(private readonly file: string) {}

  start(onFound: (message: string) => void): void {
    this.#onFound = onFound;
    const checking = this.#check();
    if (statSync(this.file).size <= SMALL_BYTES) this.#firstLook = checking;
    setInterval(() => void this.#check(), CHECK_EVERY_MS).unref();
  }

  async known(): Promise<string | undefined> {
    await this.#firstLook;
    return this.found;
  }

  guarding(prisma: PrismaClient): PrismaClient {
    const guarded = prisma.$extends({
      query: {
        $allOperations: async ({ operation, args, query }) => {
          if (!READS.test(operation) && (await this.known())) throw new Error(this.found);
          try {
            return (await query(args)) as unknown;
          } catch (error) {
            throw isDamage(error) ? new Error(this.#note(), { cause: error }) : error;
          }
        },
      },
    });
    // The extension adds nothing to the client, and the stores use nothing that it takes away.
    return guarded as unknown as PrismaClient;
  }

  stop(): void {
    this.#closed.abort();
  }

  #check(): Promise<void> {
    const args = ['-e', CHECKER, createRequire(import.meta.url).resolve('libsql'), this.file, ...CHECKS];
    return new Promise((resolve) => {
      execFile(process.execPath, args, { signal: this.#closed.signal }, (_error, _output, complaint) => {
        if (isDamage(complaint)) this.#note();
        resolve();
      });
    });
  }

  #note(): string {
    if (this.found) return this.found;
    this.found = `The database ${this.file} is damaged, so parts of it cannot be read, and nothing more is written to it. ${RECOVERY}.`;
    this.#onFound?.(this.found);
    return this.found;
  }
}
