import type { Revocations } from './revocations';
import { newId, toBlob, fromBlob } from './rows';
import type { Evidence } from '@/lib/evidence/evidence';
import type { Prisma, PrismaClient } from '@/lib/generated/prisma/client';
import { storedFormat } from '@/lib/report/upgrade';
import { only } from '@/lib/util/collections';

interface About {
  /** What it is about. A newer piece with the same key replaces it. */
  key: string;
  kind: 'host-report' | 'agent-report' | 'paste' | 'inventory';
  label: string;
  /** These two are set for a host's or an agent's report. The time is by the host's own clock. */
  host: string | null;
  takenAt: string | null;
  /** How often the agent that sent it reports. */
  intervalSeconds?: number;
}

/** A part of an upload that is stored, replaced and removed as one. */
export interface Piece extends About {
  evidence: Evidence;
}

export interface AddedRef extends About {
  id: string;
  addedAt: string;
}

export const sizeOf = ({ evidence }: Piece): number => Buffer.byteLength(JSON.stringify(evidence));

/** Evidence added to live clusters. A cluster is given as its addresses, of which the first is in use. */
export class AddedStore {
  constructor(
    private readonly prisma: PrismaClient,
    private readonly revoked: Revocations,
  ) {}

  /** Stores all of the pieces or none, and gives their ids. */
  async put(addresses: string[], pieces: Piece[], tokenId?: string): Promise<string[]> {
    const [address = ''] = addresses;
    const common = { address, tokenId, addedAt: new Date(), format: storedFormat() };
    const data = await Promise.all(
      pieces.map(async (piece) => ({
        ...piece,
        ...common,
        id: newId(),
        bytes: sizeOf(piece),
        evidence: await toBlob(piece.evidence),
      })),
    );
    const { addedEvidence } = this.prisma;
    const row = only(data);
    // libsql leaves a connection open for a while after each transaction, and agents never stop reporting.
    if (row && addresses.length === 1) {
      const update = { intervalSeconds: null, ...row, tokenId: tokenId ?? null };
      const where = { address_key: { address, key: row.key } };
      return [(await addedEvidence.upsert({ where, create: row, update, select: { id: true } })).id];
    }
    await this.prisma.$transaction([
      ...pieces.map(({ key }) => addedEvidence.deleteMany({ where: { address: { in: addresses }, key } })),
      addedEvidence.createMany({ data }),
    ]);
    return data.map(({ id }) => id);
  }

  /** Oldest first. */
  async list(addresses: string[]): Promise<AddedRef[]> {
    const rows = await this.prisma.addedEvidence.findMany({
      where: { address: { in: addresses } },
      orderBy: [{ addedAt: 'asc' }, { key: 'asc' }],
      omit: { evidence: true },
    });
    // A key is there twice when two addresses turn out to be one cluster's.
    const newest = new Map(rows.map((row) => [row.key, row]));
    return rows
      .filter((row) => newest.get(row.key) === row)
      .filter(({ kind, tokenId }) => kind !== 'agent-report' || !this.revoked.has(tokenId ?? ''))
      .map(({ id, key, kind, label, host, takenAt, addedAt, intervalSeconds }) => ({
        id,
        key,
        kind: kind as About['kind'],
        label,
        host,
        takenAt: takenAt?.toISOString() ?? null,
        addedAt: addedAt.toISOString(),
        ...(intervalSeconds !== null && { intervalSeconds }),
      }));
  }

  /** Of a host's report that was replaced since it was listed, that of its successor. */
  async evidence(addresses: string[], { id, kind, host }: Omit<AddedRef, 'key'>): Promise<Evidence | null> {
    const find = (where: Prisma.AddedEvidenceWhereInput) =>
      this.prisma.addedEvidence.findFirst({ where, select: { format: true, evidence: true } });
    const row =
      (await find({ id })) ?? (host ? await find({ address: { in: addresses }, kind, host }) : null);
    return row && fromBlob<Evidence>('evidence', row.format, row.evidence);
  }

  async evidenceById(id: string): Promise<Evidence | null> {
    const row = await this.prisma.addedEvidence.findUnique({
      where: { id },
      select: { format: true, evidence: true },
    });
    return row && fromBlob<Evidence>('evidence', row.format, row.evidence);
  }

  /** The token that sent each piece, by the piece's id. An operator's pieces are not in it. */
  async senders(addresses: string[]): Promise<Map<string, string>> {
    const where = { address: { in: addresses } };
    const rows = await this.prisma.addedEvidence.findMany({ where, select: { id: true, tokenId: true } });
    return new Map(rows.flatMap(({ id, tokenId }) => (tokenId ? [[id, tokenId]] : [])));
  }

  /** The reports from upload tokens that claim to have been taken after this time. */
  async uploadedAfter(addresses: string[], time: string): Promise<{ id: string; takenAt: string }[]> {
    const rows = await this.prisma.addedEvidence.findMany({
      where: {
        address: { in: addresses },
        kind: 'host-report',
        tokenId: { not: null },
        takenAt: { gt: time },
      },
      select: { id: true, takenAt: true },
    });
    return rows.map(({ id, takenAt }) => ({ id, takenAt: takenAt?.toISOString() ?? time }));
  }

  /** It gets a new id, since the evidence of an id never changes. */
  async rewrite(id: string, evidence: Evidence, takenAt?: string): Promise<void> {
    const data = { id: newId(), takenAt, format: storedFormat(), evidence: await toBlob(evidence) };
    await this.prisma.addedEvidence.updateMany({ where: { id }, data });
  }

  async remove(addresses: string[], id: string): Promise<boolean> {
    const address = { in: addresses };
    const row = await this.prisma.addedEvidence.findFirst({ where: { id, address }, select: { key: true } });
    if (row) await this.prisma.addedEvidence.deleteMany({ where: { key: row.key, address } });
    return row !== null;
  }

  /** Those of a revoked token are no longer listed, even if they cannot be deleted. */
  async removeAgentReports(tokenId: string): Promise<boolean> {
    const deletion = this.prisma.addedEvidence.deleteMany({ where: { tokenId, kind: 'agent-report' } });
    return deletion.then(
      ({ count }) => count > 0,
      () => true,
    );
  }

  /** What a token sent and is still stored, apart from the piece with this key. */
  async sentWith(tokenId: string, exceptKey: string): Promise<{ pieces: number; bytes: number }> {
    const { _count, _sum } = await this.prisma.addedEvidence.aggregate({
      where: { tokenId, key: { not: exceptKey } },
      _count: true,
      _sum: { bytes: true },
    });
    return { pieces: _count, bytes: _sum.bytes ?? 0 };
  }
}
