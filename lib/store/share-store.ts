import { hashOf, inForce, newId, newSecret, toBlob, jsonIn } from './rows';
import type { PrismaClient } from '@/lib/generated/prisma/client';
import type { Report } from '@/lib/report/report';
import { storedFormat, upgrade } from '@/lib/report/upgrade';

export interface Selection {
  node?: string;
  finding?: string;
}

/** All that a share link or an offline file shows. */
export interface SharedReport {
  report: Report;
  selection: Selection;
  pseudonyms: boolean;
  expiresAt: string | null;
}

/** GET /api/v1/shares answers `{ shares, publicUrl }`. A link's secret is shown once, when it is made. */
export interface ShareSummary {
  id: string;
  snapshotId: string;
  /** The cluster's or the snapshot's name, to know it by. */
  title: string;
  pseudonyms: boolean;
  createdAt: string;
  expiresAt: string;
}

export type SharedContent = Pick<SharedReport, 'report' | 'selection'>;

export function upgradeShared(format: number, stored: unknown): SharedContent {
  const { report, selection } = stored as SharedContent;
  return { report: upgrade<Report>('report', format, report), selection };
}

const SECRET = /^[\da-f]{48}$/;

export class ShareStore {
  constructor(private readonly prisma: PrismaClient) {}

  /** The secret is given this once, as only its hash is kept. */
  async create(snapshotId: string, shown: Omit<SharedReport, 'expiresAt'>, seconds: number) {
    const { pseudonyms, report, selection } = shown;
    const [id, secret] = [newId(), newSecret()];
    const content = await toBlob({ report, selection } satisfies SharedContent);
    const createdAt = new Date();
    const expiresAt = new Date(createdAt.getTime() + seconds * 1000);
    const data = { id, hash: hashOf(secret), snapshotId, pseudonyms, createdAt, expiresAt, content };
    await this.prisma.share.create({ data: { ...data, format: storedFormat() }, select: { id: true } });
    return { id, secret, expiresAt: expiresAt.toISOString() };
  }

  async open(secret: string): Promise<SharedReport | null> {
    if (!SECRET.test(secret)) return null;
    const row = await this.prisma.share.findFirst({ where: { hash: hashOf(secret), ...inForce() } });
    if (!row) return null;
    const content = upgradeShared(row.format, await jsonIn(row.content));
    return { ...content, pseudonyms: row.pseudonyms, expiresAt: row.expiresAt.toISOString() };
  }

  /** Those in force, newest first. */
  async list(): Promise<ShareSummary[]> {
    const rows = await this.prisma.share.findMany({
      where: inForce(),
      orderBy: { createdAt: 'desc' },
      omit: { content: true },
      include: { snapshot: { select: { label: true, name: true, verdictText: true } } },
    });
    return rows.map(({ id, snapshotId, snapshot, pseudonyms, createdAt, expiresAt }) => ({
      id,
      snapshotId,
      title: snapshot.label ?? snapshot.name ?? snapshot.verdictText,
      pseudonyms,
      createdAt: createdAt.toISOString(),
      expiresAt: expiresAt.toISOString(),
    }));
  }

  async revoke(id: string): Promise<boolean> {
    return (await this.prisma.share.deleteMany({ where: { id } })).count > 0;
  }

  async removeExpired(): Promise<void> {
    await this.prisma.share.deleteMany({ where: { NOT: inForce() } });
  }
}
