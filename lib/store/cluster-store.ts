import { REF, toRef, type NewSnapshot, type SnapshotRef, type SnapshotStore } from './snapshot-store';
import type { PrismaClient } from '@/lib/generated/prisma/client';
import { unique } from '@/lib/util/collections';

export interface ClusterIdentity {
  /** Of the kube-system namespace; absent while it cannot be read. */
  uid?: string;
  /** What tells this cluster from others during an outage, such as its server and CA. */
  address: string;
}

/** Knows live clusters apart, and adds to their histories. */
export class ClusterStore {
  #lastWrite: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly prisma: PrismaClient,
    private readonly snapshots: SnapshotStore,
  ) {}

  /** Stores a cluster's state, unless its newest snapshot already shows that. */
  addIfChanged(identity: ClusterIdentity, snapshot: NewSnapshot): Promise<SnapshotRef> {
    // One at a time: two contexts may lead to the same cluster.
    const write = this.#lastWrite.then(() => this.#insertIfChanged(identity, snapshot));
    this.#lastWrite = Promise.allSettled([write]);
    return write;
  }

  async newest(identity: ClusterIdentity, name: string): Promise<Omit<NewSnapshot, 'digest'> | null> {
    const clusterId = await this.idOf(identity);
    const id = clusterId === null ? undefined : (await this.#newest(clusterId, name))?.id;
    if (!id) return null;
    const [evidence, report] = await Promise.all([this.snapshots.evidence(id), this.snapshots.report(id)]);
    return evidence && report && { evidence, report };
  }

  /** Every address at which this cluster has been reached, or is now sought. */
  async addressesOf(identity: ClusterIdentity): Promise<string[]> {
    const clusterId = await this.idOf(identity);
    const rows =
      clusterId === null ? [] : await this.prisma.clusterAddress.findMany({ where: { clusterId } });
    return unique([identity.address, ...rows.map(({ address }) => address)]);
  }

  /** A cluster that was only ever known by its address is the one whose UID is first read there. */
  async idOf({ uid, address }: ClusterIdentity): Promise<number | null> {
    const byUid = uid && (await this.prisma.cluster.findUnique({ where: { uid } }));
    if (byUid) return byUid.id;
    const byAddress = await this.prisma.cluster.findFirst({
      where: { addresses: { some: { address } }, ...(uid && { uid: null }) },
    });
    return byAddress?.id ?? null;
  }

  /** Two contexts may see different parts of one cluster, so each goes on from its own last snapshot. */
  async #newest(clusterId: number, name: string | null) {
    const newestWhere = (label: { name?: string | null }) =>
      this.prisma.snapshot.findFirst({
        where: { clusterId, ...label },
        orderBy: { sequence: 'desc' },
        select: REF,
      });
    return (await newestWhere({ name })) ?? newestWhere({});
  }

  async #register(identity: ClusterIdentity): Promise<number> {
    const { uid, address } = identity;
    const { cluster, clusterAddress } = this.prisma;
    const id = await this.idOf(identity);
    const { id: clusterId } =
      id === null
        ? await cluster.create({ data: { uid } })
        : await cluster.update({ where: { id }, data: { uid } });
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
    return newest?.digest === snapshot.digest ? toRef(newest) : this.snapshots.add(snapshot, { clusterId });
  }
}
