import { closeSync, openSync } from 'node:fs';
import { PrismaLibSql } from '@prisma/adapter-libsql';
import { AddedStore } from './added-store';
import { BUSY_TIMEOUT_MS, migrate } from './migrate';
import { newId, pack, STORED_FORMAT, unpack } from './rows';
import { TokenStore } from './token-store';
import type { Severity } from '@/lib/checks/finding';
import type { Evidence } from '@/lib/evidence/evidence';
import { PrismaClient } from '@/lib/generated/prisma/client';
import type { Report, Verdict } from '@/lib/report/report';
import { unique } from '@/lib/util/collections';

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

/** A diagnosis of uploaded evidence, without its report. */
export interface Diagnosis {
  id: string;
  createdAt: string;
  /** The title of its first finding. */
  headline: string | null;
  verdict: Verdict;
  machines: number;
}

const REF = { id: true, createdAt: true, digest: true } as const;

const toRef = ({ id, createdAt, digest }: { id: string; createdAt: Date; digest: string }): SnapshotRef => ({
  id,
  createdAt: createdAt.toISOString(),
  digest,
});

function readable<T>(format: number, blob: Uint8Array): Promise<T> {
  if (format === STORED_FORMAT) return unpack<T>(blob);
  throw new Error(`This snapshot has format ${format}, and this version reads ${STORED_FORMAT}.`);
}

const countCauses = ({ findings }: Report, severity: Severity) =>
  findings.filter((finding) => finding.severity === severity && finding.causedBy === null).length;

export class Store {
  readonly added: AddedStore;
  readonly tokens: TokenStore;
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
    this.added = new AddedStore(this.#prisma);
    this.tokens = new TokenStore(this.#prisma);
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
    return newest && this.evidence(newest.id);
  }

  /** Every address at which this cluster has been reached, or is now sought. */
  async addressesOf(identity: ClusterIdentity): Promise<string[]> {
    const cluster = await this.#find(identity);
    const rows = cluster
      ? await this.#prisma.clusterAddress.findMany({ where: { clusterId: cluster.id } })
      : [];
    return unique([identity.address, ...rows.map(({ address }) => address)]);
  }

  /** Newest first. */
  async diagnoses(most: number): Promise<Diagnosis[]> {
    const rows = await this.#prisma.snapshot.findMany({
      where: { clusterId: null },
      orderBy: { sequence: 'desc' },
      take: most,
      omit: { report: true, evidence: true },
    });
    return rows.map(({ id, headline, createdAt, verdictLevel, verdictText, machines }) => ({
      id,
      headline,
      createdAt: createdAt.toISOString(),
      verdict: { level: verdictLevel as Verdict['level'], text: verdictText },
      machines,
    }));
  }

  async report(id: string): Promise<Report | null> {
    const select = { format: true, report: true };
    const row = await this.#prisma.snapshot.findUnique({ where: { id }, select });
    return row && readable<Report>(row.format, row.report);
  }

  async evidence(id: string): Promise<Evidence | null> {
    const select = { format: true, evidence: true };
    const row = await this.#prisma.snapshot.findUnique({ where: { id }, select });
    return row && readable<Evidence>(row.format, row.evidence);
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
        where: { clusterId, format: STORED_FORMAT, ...label },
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
      id: newId(),
      clusterId,
      name: report.cluster.name,
      createdAt: report.createdAt,
      format: STORED_FORMAT,
      digest,
      verdictLevel: report.verdict.level,
      verdictText: report.verdict.text,
      machines: report.nodes.length,
      errors: countCauses(report, 'error'),
      warnings: countCauses(report, 'warning'),
      headline: report.findings[0]?.title,
      report: await pack(report),
      evidence: await pack(evidence),
    };
    return toRef(await this.#prisma.snapshot.create({ data, select: REF }));
  }
}
