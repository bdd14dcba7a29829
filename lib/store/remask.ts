import Database from 'libsql';
import { upgradeRows } from './formats';
import { BUSY_TIMEOUT_MS } from './migrate';
import type { Selection, SharedContent } from './share-store';
import { attempt, Tables, type Row } from './tables';
import type { Evidence } from '@/lib/evidence/evidence';
import { maskedAgain } from '@/lib/evidence/mask-again';
import { analyse } from '@/lib/report/analyse';
import { maskedSnapshot } from '@/lib/report/masked-snapshot';
import { pseudonymise } from '@/lib/report/pseudonyms/pseudonymise';
import type { Report } from '@/lib/report/report';
import { only } from '@/lib/util/collections';
import { count } from '@/lib/util/words';

/** Raise it when masks or pseudonyms come to hide more. What is stored is then gone through at the next start. */
const REVISION = 1;

/** The same machine and finding under new pseudonyms, which leave addresses and the order of findings as they were. */
function selectionIn({ nodes, findings }: Report, { report, selection }: SharedContent): Selection {
  const addresses = report.nodes.find(({ name }) => name === selection.node)?.addresses.join();
  const holders = nodes.filter((node) => addresses && node.addresses.join() === addresses);
  const check = report.findings.find(({ id }) => id === selection.finding)?.check;
  const idsIn = (all: Report['findings']) =>
    all.flatMap((finding) => (finding.check === check ? finding.id : []));
  return {
    node: only(holders)?.name,
    finding: idsIn(findings)[idsIn(report.findings).indexOf(selection.finding ?? '')],
  };
}

/** A link with pseudonyms is made again from its snapshot. If that cannot be done, it must end. */
function mendLinks(tables: Tables, links: number[], evidence: unknown, about: Row): void {
  if (links.length === 0) return;
  const now = new Date(about.createdAt as string);
  const report = attempt(() =>
    analyse(pseudonymise(evidence as Evidence, String(about.pseudonymKey)), { now }),
  );
  for (const at of links) {
    const old = tables.blob('Share', at, 'content') as SharedContent;
    if (report)
      tables.update(
        'Share',
        at,
        {},
        { content: { report, selection: attempt(() => selectionIn(report, old)) ?? {} } },
      );
    else tables.change('DELETE FROM Share WHERE rowid = ?', at);
  }
}

function remaskSnapshot(tables: Tables, at: number): void {
  const about =
    tables.row('Snapshot', at, 'id, createdAt, pseudonymKey, verdictText, headline, findings') ?? {};
  const linksWith = (pseudonyms: number) =>
    tables.rowIds('Share', 'snapshotId = ? AND pseudonyms = ?', about.id ?? '', pseudonyms);
  const links = linksWith(0);
  const stored = {
    evidence: tables.blob('Snapshot', at, 'evidence'),
    report: tables.blob('Snapshot', at, 'report') as Report | undefined,
    verdictText: about.verdictText,
    headline: about.headline,
    gist: attempt(() => JSON.parse(String(about.findings)) as unknown),
    contents: links.map((link) => tables.blob('Share', link, 'content')),
  };
  const { gist, contents, ...masked } = attempt(() => maskedSnapshot(stored)) ?? maskedAgain(stored);
  tables.update(
    'Snapshot',
    at,
    { ...about, ...stored },
    { ...masked, findings: gist ? JSON.stringify(gist) : undefined },
  );
  links.forEach((link, index) =>
    tables.update('Share', link, { content: stored.contents[index] }, { content: contents[index] }),
  );
  mendLinks(tables, linksWith(1), masked.evidence, about);
}

function remaskAdded(tables: Tables, at: number): void {
  const stored = {
    evidence: tables.blob('AddedEvidence', at, 'evidence'),
    ...tables.row('AddedEvidence', at, 'label, bytes'),
  };
  if (stored.evidence === undefined) return;
  const masked = maskedAgain(stored);
  tables.update('AddedEvidence', at, stored, {
    ...masked,
    bytes: Buffer.byteLength(JSON.stringify(masked.evidence)),
  });
}

function remaskJoin(tables: Tables, at: number): void {
  const uploads = tables.rowIds('JoinEvidence', 'joinId = ?', tables.row('Join', at, 'id')?.id ?? '');
  const stored = {
    record: tables.blob('Join', at, 'record'),
    evidence: uploads.map((upload) => tables.blob('JoinEvidence', upload, 'evidence')),
  };
  const { record, evidence } = maskedAgain(stored);
  tables.update('Join', at, stored, { record });
  uploads.forEach((upload, index) =>
    tables.update(
      'JoinEvidence',
      upload,
      { evidence: stored.evidence[index] },
      { evidence: evidence[index] },
    ),
  );
}

/** Free pages and the log still hold what was replaced, and what was ever deleted. */
function wipe(database: Database.Database, tables: Tables): void {
  database.exec('VACUUM');
  if (tables.rows('PRAGMA wal_checkpoint(TRUNCATE)')[0]?.busy !== 0)
    throw new Error('another program is reading it');
}

/**
 * Brings all that is stored under today's masks and pseudonyms, once, or throws. `user_version` holds the revision that
 * was reached, or on the way there minus the last snapshot done, so that a start that is cut off loses no work.
 */
export function remask(file: string, warn: (message: string) => void): void {
  const database = new Database(file);
  const tables = new Tables(database);
  try {
    database.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    const reached = Number(tables.rows('PRAGMA user_version')[0]?.user_version);
    if (reached >= REVISION) return;
    upgradeRows(tables);
    const snapshots = tables.rowIds('Snapshot', 'rowid > ?', -reached);
    if (snapshots.length > 0)
      warn(`Masking ${count(snapshots.length, 'stored snapshot')} again, before anything is served.`);
    for (const at of snapshots) {
      remaskSnapshot(tables, at);
      tables.change(`PRAGMA user_version = ${-at}`);
      tables.commit();
    }
    for (const [table, remaskRow] of [
      ['AddedEvidence', remaskAdded],
      ['Join', remaskJoin],
    ] as const)
      for (const at of tables.rowIds(table)) {
        remaskRow(tables, at);
        tables.commit();
      }
    try {
      wipe(database, tables);
      database.exec(`PRAGMA user_version = ${REVISION}`);
    } catch (error) {
      // Nothing that is served leaks by now, and an operator may need the dashboard to free the disk.
      warn(
        `Unmasked text may remain in the free pages of ${file}: ${String(error)}. The next start tries again.`,
      );
    }
  } finally {
    database.close();
  }
}
