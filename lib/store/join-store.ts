import type { ClusterIdentity } from './cluster-store';
import { toBlob, fromBlob } from './rows';
import type { Evidence } from '@/lib/evidence/evidence';
import type { PrismaClient } from '@/lib/generated/prisma/client';
import type { Join, Newcomer, ReplacementStep, TokenRef } from '@/lib/join/types';
import type { FixStep } from '@/lib/knowledge/fix';
import { storedFormat } from '@/lib/report/upgrade';

export interface StoredToken extends TokenRef {
  /** Plumbline has nothing more to do for it. A lost signature alone does not prove that its Secret is gone. */
  deleted?: true;
}

/** What was judged when the command was given. Later, the new node would seem to clash with itself. */
export type Assessment = Pick<Join, 'clusterReadiness' | 'hostReadiness' | 'ports' | 'replacement'>;

type Shown = 'id' | 'cluster' | 'state' | 'step' | 'createdAt' | 'endedAt' | 'hostSkipped' | 'ranAt';

export interface JoinRecord extends Pick<Join, Shown | 'stages' | 'snapshots'> {
  /** Of the cluster that it began on. */
  identity: ClusterIdentity;
  newcomer: Newcomer;
  confirmed: ReplacementStep['name'][];
  /** When the first and the newest command were given. */
  issued: { first: string; last: string } | null;
  assessment: Assessment;
  /** The newest command's `after`, which holds no secret. */
  afterwards: FixStep[];
  /** The one in the newest command. */
  token: StoredToken | null;
  /** Those in no valid command: replaced, or not yet given out. */
  strayTokens: StoredToken[];
}

export interface JoinUpload {
  kind: 'host-report' | 'output';
  addedAt: string;
  evidence: Evidence;
}

/** Joins, and the evidence that was given for each. */
export class JoinStore {
  constructor(private readonly prisma: PrismaClient) {}

  async save(record: JoinRecord, watched: boolean): Promise<void> {
    const { id, createdAt, identity } = record;
    const update = { watched, format: storedFormat(), record: await toBlob(record) };
    const create = { ...update, id, createdAt, address: identity.address };
    await this.prisma.join.upsert({ where: { id }, create, update, select: { id: true } });
  }

  async get(id: string): Promise<JoinRecord | null> {
    const row = await this.prisma.join.findUnique({ where: { id } });
    return row && fromBlob<JoinRecord>('join', row.format, row.record);
  }

  /** Newest first. A cluster is given as its addresses. */
  async list(addresses: string[]): Promise<JoinRecord[]> {
    const rows = await this.prisma.join.findMany({
      where: { address: { in: addresses } },
      orderBy: { createdAt: 'desc' },
    });
    return Promise.all(rows.map(({ format, record }) => fromBlob<JoinRecord>('join', format, record)));
  }

  async watchedIds(): Promise<string[]> {
    const rows = await this.prisma.join.findMany({ where: { watched: true }, select: { id: true } });
    return rows.map(({ id }) => id);
  }

  /** A host report replaces the one before it. */
  async addUpload(joinId: string, { kind, addedAt, evidence }: JoinUpload): Promise<void> {
    const { joinEvidence } = this.prisma;
    const data = { joinId, kind, addedAt, format: storedFormat(), evidence: await toBlob(evidence) };
    const replaced = kind === 'host-report' ? [joinEvidence.deleteMany({ where: { joinId, kind } })] : [];
    await this.prisma.$transaction([...replaced, joinEvidence.createMany({ data })]);
  }

  /** Oldest first. */
  async uploads(joinId: string): Promise<JoinUpload[]> {
    const rows = await this.prisma.joinEvidence.findMany({
      where: { joinId },
      orderBy: { sequence: 'asc' },
    });
    return Promise.all(
      rows.map(async ({ kind, addedAt, format, evidence }) => ({
        kind: kind as JoinUpload['kind'],
        addedAt: addedAt.toISOString(),
        evidence: await fromBlob<Evidence>('evidence', format, evidence),
      })),
    );
  }
}
