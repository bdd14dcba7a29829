import { closeSync, openSync } from 'node:fs';
import { PrismaLibSql } from '@prisma/adapter-libsql';
import { AddedStore } from './added-store';
import { AlertStore } from './alert-store';
import { AuditStore } from './audit-store';
import { ClusterStore } from './cluster-store';
import { DamageWatch } from './damage';
import { refuseNewerRows } from './formats';
import { HistoryStore } from './history-store';
import { JoinStore } from './join-store';
import { BUSY_TIMEOUT_MS, migrate } from './migrate';
import { MuteStore } from './mute-store';
import { makeRoomToOpen } from './reserve';
import { RevocableShares } from './revocable-shares';
import { Revocations, revocationsOf } from './revocations';
import type { ShareStore } from './share-store';
import { SnapshotStore } from './snapshot-store';
import { TokenStore } from './token-store';
import { PrismaClient } from '@/lib/generated/prisma/client';

export class Store {
  readonly added: AddedStore;
  readonly alerts: AlertStore;
  readonly audit: AuditStore;
  readonly clusters: ClusterStore;
  readonly damage: DamageWatch;
  readonly history: HistoryStore;
  readonly joins: JoinStore;
  readonly mutes: MuteStore;
  readonly shares: ShareStore;
  readonly snapshots: SnapshotStore;
  readonly tokens: TokenStore;
  readonly #prisma: PrismaClient;

  /** Creates or migrates the database, and throws if it is not one that this version can use. */
  constructor(file: string, migrationsFolder: string) {
    // SQLite gives its journal the same permissions.
    closeSync(openSync(file, 'a', 0o600));
    makeRoomToOpen(file);
    migrate(file, migrationsFolder);
    refuseNewerRows(file);
    // libsql reads this as a URL, so a "%", "?" or "#" in the path must be escaped.
    const url = `file:${encodeURIComponent(file)}`;
    this.#prisma = new PrismaClient({ adapter: new PrismaLibSql({ url, timeout: BUSY_TIMEOUT_MS }) });
    this.damage = new DamageWatch(file);
    const prisma = this.damage.guarding(this.#prisma);
    const revoked = new Revocations(revocationsOf(file));
    this.added = new AddedStore(prisma, revoked);
    this.alerts = new AlertStore(prisma);
    this.audit = new AuditStore(prisma);
    this.snapshots = new SnapshotStore(prisma);
    this.clusters = new ClusterStore(prisma, this.snapshots);
    this.history = new HistoryStore(prisma, this.snapshots);
    this.joins = new JoinStore(prisma);
    this.mutes = new MuteStore(prisma);
    this.shares = new RevocableShares(prisma, revoked);
    this.tokens = new TokenStore(prisma, revoked);
  }

  close(): Promise<void> {
    this.damage.stop();
    return this.#prisma.$disconnect();
  }
}
