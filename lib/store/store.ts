import { randomBytes } from 'node:crypto';
import { closeSync, openSync } from 'node:fs';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { PrismaLibSql } from '@prisma/adapter-libsql';
import { BUSY_TIMEOUT_MS, migrate } from './migrate';
import type { Severity } from '@/lib/checks/finding';
import type { Evidence } from '@/lib/evidence/evidence';
import { PrismaClient } from '@/lib/generated/prisma/client';
import type { Report } from '@/lib/report/report';

/** Raise it when stored evidence or reports can no longer be read as today's types. */
const SNAPSHOT_FORMAT = 1;

export interface ClusterIdentity {
  /** Of the kube-system namespace; absent while it cannot be read. */
  uid?: string;
  /** What tells this cluster from others during an outage, such as its server and CA. */
  address: string;
}

export interface NewSnapshot {
  evidence: Evidence;
  report: Report;
  digest: string;
}

export interface SnapshotRef {
  id: string;
  createdAt: string;
  digest: string;
}

const REF = { id: true, createdAt: true, digest: true } as const;

const toRef = ({ id, createdAt, digest }: { id: string; createdAt: Date; digest: string }): SnapshotRef => ({
  id,
  createdAt: createdAt.toISOString(),
  digest,
});

const pack = async (value: unknown) => new Uint8Array(await promisify(gzip)(JSON.stringify(value)));
const unpack = async <T>(blob: Uint8Array) => JSON.parse(String(await promisify(gunzip)(blob))) as T;

const countCauses = ({ findings }: Report, severity: Severity) =>
  findings.filter((finding) => finding.severity === severity && finding.causedBy === null).length;

export class Store {
  readonly #prisma: PrismaClient;
  #lastWrite: Promise<unknown> = Promise.resolve();

  /** Creates or migrates the database, and throws if it is not one that this version can use. */
  constructor(file: string, migrationsFolder: string) {
    // SQLite gives its journal the same permissions.
    closeSync(openSync(file, 'a', 0o600));
    migrate(file, migrationsFolder);
    // libsql reads this as a URL, so a "%", "?" or "#" in the path must be escaped.
    const url = `file:${encodeURIComponent(file)}`;
    this.#prisma = new PrismaClient({ adapter: new PrismaLibSql({ url, timeout: BUSY_TIMEOUT_MS }) });
  }

  /** Stores evidence that belongs to no live cluster. */
  addUpload(snapshot: NewSnapshot): Promise<SnapshotRef> {
    return this.#insert(snapshot, null);
  }

  /** Stores a cluster's state, unless its newest snapshot already shows that. */
  addIfChanged(identity: ClusterIdentity, snapshot: NewSnapshot): Promise<SnapshotRef> {
    // One at a time: two contexts may lead to the same cluster.
    const write = this.#lastWrite.then(() => this.#insertIfChanged(identity, snapshot));
    this.#lastWrite = Promise.allSettled([write]);
    return write;
  }

  async newestEvidence(identity: ClusterIdentity, name: string): Promise<Evidence | null> {
    const cluster = await this.#find(identity);
    const newest = cluster && (await this.#newest(cluster.id, name));
    if (!newest) return null;
    const { evidence } = await this.#prisma.snapshot.findUniqueOrThrow({
      where: { id: newest.id },
      select: { evidence: true },
    });
    return unpack<Evidence>(evidence);
  }

  async report(id: string): Promise<Report | null> {
    const row = await this.#prisma.snapshot.findUnique({
      where: { id },
      select: { format: true, report: true },
    });
    if (!row) return null;
    if (row.format !== SNAPSHOT_FORMAT) {
      throw new Error(`This snapshot has format ${row.format}, and this version reads ${SNAPSHOT_FORMAT}.`);
    }
    return unpack<Report>(row.report);
  }

  close(): Promise<void> {
    return this.#prisma.$disconnect();
  }

  /** A cluster that was only ever known by its address is the one whose UID is first read there. */
  async #find({ uid, address }: ClusterIdentity) {
    const byUid = uid && (await this.#prisma.cluster.findUnique({ where: { uid } }));
    if (byUid) return byUid;
    return this.#prisma.cluster.findFirst({
      where: { addresses: { some: { address } }, ...(uid && { uid: null }) },
    });
  }

  /** Two contexts may see different parts of one cluster, so each goes on from its own last snapshot. */
  async #newest(clusterId: number, name: string | null) {
    const newestWhere = (label: { name?: string | null }) =>
      this.#prisma.snapshot.findFirst({
        where: { clusterId, format: SNAPSHOT_FORMAT, ...label },
        orderBy: { sequence: 'desc' },
        select: REF,
      });
    return (await newestWhere({ name })) ?? newestWhere({});
  }

  async #register(identity: ClusterIdentity): Promise<number> {
    const { uid, address } = identity;
    const { cluster, clusterAddress } = this.#prisma;
    const known = await this.#find(identity);
    const { id: clusterId } = known
      ? await cluster.update({ where: { id: known.id }, data: { uid } })
      : await cluster.create({ data: { uid } });
    await clusterAddress.upsert({
      where: { address },
      create: { address, clusterId },
      update: { clusterId },
    });
    return clusterId;
  }

  async #insertIfChanged(identity: ClusterIdentity, snapshot: NewSnapshot): Promise<SnapshotRef> {
    const clusterId = await this.#register(identity);
    const newest = await this.#newest(clusterId, snapshot.report.cluster.name);
    return newest?.digest === snapshot.digest ? toRef(newest) : this.#insert(snapshot, clusterId);
  }

  async #insert({ evidence, report, digest }: NewSnapshot, clusterId: number | null): Promise<SnapshotRef> {
    const data = {
      id: randomBytes(16).toString('hex'),
      clusterId,
      name: report.cluster.name,
      createdAt: report.createdAt,
      format: SNAPSHOT_FORMAT,
      digest,
      verdictLevel: report.verdict.level,
      verdictText: report.verdict.text,
      machines: report.nodes.length,
      errors: countCauses(report, 'error'),
      warnings: countCauses(report, 'warning'),
      report: await pack(report),
      evidence: await pack(evidence),
    };
    return toRef(await this.#prisma.snapshot.create({ data, select: REF }));
  }
}
