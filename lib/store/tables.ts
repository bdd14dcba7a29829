import { gunzipSync, gzipSync } from 'node:zlib';
import type Database from 'libsql';

export type Row = Record<string, unknown>;

/** Nothing can be served from what cannot be read, so it is passed over. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Rows by their `rowid`, past Prisma and whatever columns it has today. Changes wait for `commit`. */
export class Tables {
  readonly #changes: [statement: string, values: unknown[]][] = [];

  constructor(private readonly database: Database.Database) {}

  rows(query: string, ...values: unknown[]): Row[] {
    return this.database.prepare(query).all(values) as Row[];
  }

  rowIds(table: string, where = 'true', ...values: unknown[]): number[] {
    return this.rows(`SELECT rowid AS at FROM "${table}" WHERE ${where} ORDER BY rowid`, ...values).map(
      ({ at }) => Number(at),
    );
  }

  row(table: string, at: number, columns: string): Row | undefined {
    return attempt(() => this.rows(`SELECT ${columns} FROM "${table}" WHERE rowid = ?`, at)[0]);
  }

  blob(table: string, at: number, column: string): unknown {
    return attempt(
      () => JSON.parse(String(gunzipSync(this.row(table, at, column)?.[column] as ArrayBuffer))) as unknown,
    );
  }

  /** Writes the columns that differ. Objects become blobs. */
  update(table: string, at: number, before: Row, after: Row): void {
    for (const [column, value] of Object.entries(after)) {
      const json = JSON.stringify(value);
      if (value === undefined || json === JSON.stringify(before[column])) continue;
      const stored = typeof value === 'object' ? gzipSync(json) : value;
      this.change(`UPDATE "${table}" SET "${column}" = ? WHERE rowid = ?`, stored, at);
    }
  }

  change(statement: string, ...values: unknown[]): void {
    this.#changes.push([statement, values]);
  }

  /** Reads stay outside the transaction, as SQLite ends one in which it meets a damaged page. */
  commit(): void {
    const changes = this.#changes.splice(0);
    const apply = () =>
      changes.forEach(([statement, values]) => this.database.prepare(statement).run(values));
    this.database.transaction(apply).immediate();
  }
}
