import Database from 'libsql';
import { BUSY_TIMEOUT_MS } from './migrate';
import { upgradeShared } from './share-store';
import { attempt, Tables } from './tables';
import { storedFormat, upgrade, type Shape } from '@/lib/report/upgrade';

type Upgrade = (format: number, stored: unknown) => unknown;

const as =
  (shape: Shape): Upgrade =>
  (format, stored) =>
    upgrade(shape, format, stored);

/** The tables whose rows have a format, with their blobs. */
const BLOBS: Record<string, Record<string, Upgrade>> = {
  Snapshot: { evidence: as('evidence'), report: as('report') },
  Share: { content: upgradeShared },
  AddedEvidence: { evidence: as('evidence') },
  Join: { record: as('join') },
  JoinEvidence: { evidence: as('evidence') },
};

/** A database is refused whole, or a cluster would be judged without a part of its evidence. */
export function refuseNewerRows(file: string): void {
  const database = new Database(file);
  const tables = new Tables(database);
  try {
    database.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    for (const table of Object.keys(BLOBS)) {
      const newest = attempt(() => tables.rows(`SELECT max(format) AS format FROM "${table}"`)[0]?.format);
      if (Number(newest) > storedFormat())
        throw new Error(`a newer version of Plumbline wrote it (format ${Number(newest)} in ${table})`);
    }
  } finally {
    database.close();
  }
}

/** For code that rewrites rows past the stores: it then meets only today's shapes. A damaged blob stays as it is. */
export function upgradeRows(tables: Tables): void {
  for (const [table, blobs] of Object.entries(BLOBS))
    for (const at of tables.rowIds(table)) {
      const format = Number(tables.row(table, at, 'format')?.format ?? storedFormat());
      if (format === storedFormat()) continue;
      for (const [column, upgraded] of Object.entries(blobs)) {
        const stored = tables.blob(table, at, column);
        if (stored !== undefined) tables.update(table, at, {}, { [column]: upgraded(format, stored) });
      }
      // The gist is made again from the report when it is first needed.
      if (table === 'Snapshot') tables.change('UPDATE Snapshot SET findings = NULL WHERE rowid = ?', at);
      tables.update(table, at, {}, { format: storedFormat() });
      tables.commit();
    }
}
