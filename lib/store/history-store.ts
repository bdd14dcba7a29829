import { eventsBetween, type FindingEvents } from './finding-events';
import { inForce } from './rows';
import { summaryOf, WITHOUT_BLOBS, type About, type SnapshotStore } from './snapshot-store';
import type { Settings } from '@/lib/config/settings';
import type { Prisma, PrismaClient } from '@/lib/generated/prisma/client';
import { mutedVerdict, type Mute } from '@/lib/report/mutes';
import type { Verdict } from '@/lib/report/report';
import { storedFormat, upgrade } from '@/lib/report/upgrade';
import { gistOf, type Gist } from '@/lib/report/verdict';

export interface SnapshotSummary extends FindingEvents {
  id: string;
  createdAt: string;
  /** The name that an operator gave it. */
  label: string | null;
  pinned: boolean;
  /** It has a share link in force. */
  shared: boolean;
  verdict: Verdict;
  machines: number;
}

/** GET /api/v1/clusters/:name/snapshots?before=ID, newest first. `more` says that older ones exist. */
export interface HistoryPage {
  snapshots: SnapshotSummary[];
  total: number;
  more: boolean;
}

export const PAGE_SIZE = 50;
const NOTHING: Gist = { machines: 0, findings: [], sources: [] };
const DAY_MS = 86_400_000;
const NEWEST_FIRST = { orderBy: { sequence: 'desc' }, omit: WITHOUT_BLOBS } as const;

/** A cluster's snapshots as a series. */
export class HistoryStore {
  constructor(
    private readonly prisma: PrismaClient,
    private readonly snapshots: SnapshotStore,
  ) {}

  /** Null if `beforeId` is not in this history. Events are worked out on reading, so a deletion cannot spoil them. */
  async page(clusterId: number, beforeId?: string, mutes: readonly Mute[] = []): Promise<HistoryPage | null> {
    const before = beforeId === undefined ? undefined : await this.snapshots.about(beforeId);
    if (before !== undefined && before?.clusterId !== clusterId) return null;
    const where = { clusterId, sequence: before ? { lt: before.sequence } : undefined };
    const rows = await this.prisma.snapshot.findMany({ ...NEWEST_FIRST, where, take: PAGE_SIZE + 1 });
    const shared = await this.#sharedAmong(rows);
    const snapshots: SnapshotSummary[] = [];
    for (const row of rows.slice(0, PAGE_SIZE)) {
      const [summary, gist] = [summaryOf(row), await this.#gist(row)];
      const previous = await this.#gist(await this.#previous(row, rows));
      snapshots.push({
        ...summary,
        verdict: mutedVerdict(gist, mutes, new Date()) ?? summary.verdict,
        pinned: row.pinned,
        shared: shared.has(row.id),
        ...eventsBetween(previous, gist),
      });
    }
    const total = await this.prisma.snapshot.count({ where: { clusterId } });
    return { snapshots, total, more: rows.length > PAGE_SIZE };
  }

  /** Deletes what is too old or too many, unless it is pinned, shared, the newest that a context stored, or the last with no error. */
  async prune({ days, snapshots: most }: Settings['retention']): Promise<void> {
    const { cluster, snapshot } = this.prisma;
    const tooOld = { createdAt: { lt: new Date(Math.max(0, Date.now() - days * DAY_MS)) } };
    for (const { id: clusterId } of await cluster.findMany()) {
      const newest = await snapshot.groupBy({ by: ['name'], where: { clusterId }, _max: { sequence: true } });
      const surplus = await snapshot.findFirst({ ...NEWEST_FIRST, where: { clusterId }, skip: most });
      const lastHealthy = await snapshot.findFirst({
        ...NEWEST_FIRST,
        where: { clusterId, verdictLevel: { in: ['ok', 'warning'] } },
      });
      const where: Prisma.SnapshotWhereInput = {
        clusterId,
        id: { not: lastHealthy?.id },
        pinned: false,
        shares: { none: inForce() },
        AND: [
          { OR: [tooOld, { sequence: { lte: surplus?.sequence ?? 0 } }] },
          { OR: newest.map(({ name, _max }) => ({ name, sequence: { lt: _max.sequence ?? 0 } })) },
        ],
      };
      await snapshot.deleteMany({ where });
    }
  }

  async #sharedAmong(rows: About[]): Promise<Set<string>> {
    const where = { snapshotId: { in: rows.map(({ id }) => id) }, ...inForce() };
    const shares = await this.prisma.share.findMany({ where, select: { snapshotId: true } });
    return new Set(shares.map(({ snapshotId }) => snapshotId));
  }

  /** Two contexts may see different parts of one cluster, so each is compared with its own last snapshot. */
  async #previous({ clusterId, name, sequence }: About, loaded: About[]): Promise<About | null> {
    const older = loaded.filter((row) => row.sequence < sequence);
    const where = { clusterId, name, sequence: { lt: sequence } };
    const own =
      older.find((row) => row.name === name) ??
      (await this.prisma.snapshot.findFirst({ ...NEWEST_FIRST, where }));
    return own ?? older[0] ?? null;
  }

  async #gist(row: About | null): Promise<Gist> {
    if (!row) return NOTHING;
    if (row.findings !== null) return upgrade<Gist>('gist', row.format, JSON.parse(row.findings));
    const report = await this.snapshots.report(row.id);
    const gist = report ? gistOf(report) : NOTHING;
    // All of a row is of one format.
    if (row.format !== storedFormat()) return gist;
    row.findings = JSON.stringify(gist);
    // It only saves work, so a full disk need not keep the history from being read.
    const saved = this.prisma.snapshot.updateMany({
      where: { id: row.id },
      data: { findings: row.findings },
    });
    await Promise.allSettled([saved]);
    return gist;
  }
}
