import { setTimeout as delay } from 'node:timers/promises';
import { AddedEvidence } from './added-evidence';
import type { AddedSummary, LiveReport } from './api-types';
import { addressOf } from './cluster-address';
import { causeOf } from './errors';
import { joinAdded } from './join-added';
import { oneAtATime } from './one-at-a-time';
import { Paced } from './paced';
import { prune } from './retention';
import { withStaleAgents } from './stale-agents';
import { clusterUidIn, unanswered, withStandIns } from './stand-in';
import type { ServedCluster, Settings } from '@/lib/config/settings';
import type { Evidence } from '@/lib/evidence/evidence';
import { analyse } from '@/lib/report/analyse';
import type { Report } from '@/lib/report/report';
import { readCluster } from '@/lib/sources/read-cluster';
import type { Piece } from '@/lib/store/added-store';
import type { ClusterIdentity } from '@/lib/store/cluster-store';
import { digestOf } from '@/lib/store/digest';
import type { SnapshotRef } from '@/lib/store/snapshot-store';
import type { Store } from '@/lib/store/store';

/** How long added evidence waits for a cluster's first answer before it is judged without one. */
const PATIENCE_MS = 2000;

/** What is remembered of the cluster from one read to the next. */
interface Known {
  identity: ClusterIdentity;
  evidence: Evidence | null;
  snapshot?: SnapshotRef;
}

/** One read: what it gave, and that with stand-ins for what it did not. */
interface Reading {
  known: Known;
  fresh: Evidence;
  live: Evidence;
}

/** A report, and the evidence that it was made from. */
interface Judged {
  evidence: Evidence;
  report: LiveReport;
}

export type Monitors = ReadonlyMap<string, ClusterMonitor>;

/** Keeps one cluster's report current, from the first time that it is asked for. */
export class ClusterMonitor {
  /** Null until the cluster has been read, and after a read that failed. */
  latest: Report | null = null;
  readonly #added: AddedEvidence;
  #known?: Known;
  /** The last read that has ended. */
  #last?: Promise<Reading>;
  #current?: Promise<Judged>;
  #firstRead?: Promise<Judged>;
  /** When the last read ended; null while one is under way. */
  #idleSince: number | null = null;
  #timer?: NodeJS.Timeout;
  /** For what nobody waits for: agents' reports, and evidence going stale. */
  readonly #rejudge = new Paced(() => this.#judge());

  constructor(
    readonly target: ServedCluster,
    private readonly store: Store,
    private readonly settings: Pick<Settings, 'refreshSeconds' | 'staleAfterSeconds' | 'retention'>,
  ) {
    this.#added = new AddedEvidence(store.added, settings.staleAfterSeconds);
  }

  /** The newest report. Only the first is waited for, and not for long if added evidence can be shown. */
  async judged(): Promise<Judged> {
    if (this.#current) return this.#current;
    const first = this.#begin();
    await this.#patience();
    const canShow = !this.#current && (await this.added()).some(({ stale }) => !stale);
    return this.#current ?? (canShow ? this.#judge() : first);
  }

  async report(): Promise<LiveReport> {
    return (await this.judged()).report;
  }

  async refresh(): Promise<LiveReport> {
    return (await this.#read()).report;
  }

  /** Reads again if the last read is older than this, and does not wait long for it. */
  async freshen(mostAgeMs: number): Promise<void> {
    if (this.#idleSince === null || Date.now() - this.#idleSince <= mostAgeMs) return;
    await Promise.race([Promise.allSettled([this.#read()]), delay(PATIENCE_MS)]);
  }

  readonly #read = oneAtATime(async () => {
    clearTimeout(this.#timer);
    this.#idleSince = null;
    const reading = readCluster(this.target).then((fresh) => this.#reading(fresh));
    this.#known = await reading.then(
      ({ known }) => known,
      () => this.#known,
    );
    this.#last = reading;
    this.#idleSince = Date.now();
    // Nobody waits for the timer's read, and a failure is logged when it is judged.
    const again = () => void Promise.allSettled([this.#read()]);
    return this.#judge().finally(
      () => (this.#timer = setTimeout(again, this.settings.refreshSeconds * 1000)),
    );
  });

  async address(): Promise<string> {
    return (await addressOf(this.target)) ?? this.#known?.identity.address ?? this.target.name;
  }

  /** As far as it is known without contacting the cluster. */
  async identity(): Promise<ClusterIdentity> {
    const address = await this.address();
    const identity = this.#known?.identity;
    return identity?.address === address ? identity : { address };
  }

  async addresses(): Promise<string[]> {
    return this.store.clusters.addressesOf(await this.identity());
  }

  async added(): Promise<AddedSummary[]> {
    return this.#added.list(await this.addresses(), this.#known?.evidence);
  }

  /** What the cluster's own sources last said, with nothing added. */
  async live(): Promise<Evidence | null> {
    await this.#patience();
    return this.#known?.evidence ?? null;
  }

  /** Resolves once the report includes the pieces. */
  async add(pieces: Piece[], tokenId?: string): Promise<AddedSummary[]> {
    const ids = new Set(await this.store.added.put(await this.addresses(), pieces, tokenId));
    await this.#patience();
    return (await this.#judge()).report.added.filter(({ id }) => ids.has(id));
  }

  /** Resolves once the piece is stored. Thousands of agents cannot each have a report made. */
  async addLater(piece: Piece, tokenId: string): Promise<void> {
    await this.store.added.put(await this.addresses(), [piece], tokenId);
    await this.#patience();
    this.#rejudge.by(Date.now());
  }

  async remove(id: string): Promise<boolean> {
    const existed = await this.store.added.remove(await this.addresses(), id);
    if (existed && this.#current) await this.#judge();
    return existed;
  }

  /** An agent whose token was revoked is meant to be silent, so its reports go too. */
  async tokenRevoked(tokenId: string): Promise<void> {
    const existed = await this.store.added.removeAgentReports(tokenId);
    if (existed && this.#current) await this.#judge();
  }

  /** Stores the cluster's state again, if the snapshot that showed it was the one deleted. */
  async snapshotDeleted(id: string): Promise<void> {
    if (this.#known?.snapshot?.id === id) await Promise.allSettled([this.#judge()]);
  }

  #begin(): Promise<Judged> {
    return (this.#firstRead ??= this.#read());
  }

  async #patience(): Promise<void> {
    if (!this.#current) await Promise.race([Promise.allSettled([this.#begin()]), delay(PATIENCE_MS)]);
  }

  /** Judges the last read together with the added evidence, and contacts nothing. */
  readonly #judge = oneAtATime(async () => {
    const judging = this.#analyse();
    this.latest = await judging.then(
      ({ report }) => report,
      (error) => {
        console.error(`Reading ${this.target.name} failed:`, error);
        return null;
      },
    );
    // A failure replaces the last report too, which would otherwise pass for a current one.
    this.#current = judging;
    return judging;
  });

  async #analyse(): Promise<Judged> {
    const last = this.#last;
    const { known, fresh, live } = await (last ?? this.#reading(unanswered(this.target)));
    const added = await this.added();
    this.#rejudge.by(this.#added.nextStaleAt(added));
    const evidence = joinAdded(live, fresh, await this.#added.evidenceOf(await this.addresses(), added));
    const report = withStaleAgents(analyse(evidence, { now: new Date(), name: this.target.name }), added);

    // A read that is still under way is no state of the cluster.
    const storeError = last && (await this.#save(known, evidence, report));
    const snapshot = known.snapshot ? { id: known.snapshot.id, createdAt: known.snapshot.createdAt } : null;
    return { evidence, report: { ...report, snapshot, storeError, added } };
  }

  async #reading(fresh: Evidence): Promise<Reading> {
    const known = await this.#recall(fresh);
    const live = known.evidence ? withStandIns(fresh, known.evidence) : fresh;
    known.evidence = live;
    return { known, fresh, live };
  }

  /** What is known of the cluster that `fresh` came from, which need not be the one that was read last. */
  async #recall(fresh: Evidence): Promise<Known> {
    const uid = clusterUidIn(fresh);
    const address = await this.address();
    const last = this.#known;
    if (last?.identity.address === address && (!uid || uid === last.identity.uid)) return last;

    const identity = { uid, address };
    const evidence = await this.store.clusters.newestEvidence(identity, this.target.name).catch((error) => {
      console.error(`The last snapshot of ${this.target.name} cannot be read: ${causeOf(error)}`);
      return null;
    });
    return { identity, evidence };
  }

  /** Gives the reason if the change could not be stored. The next read then tries again. */
  async #save(known: Known, evidence: Evidence, report: Report): Promise<string | undefined> {
    const digest = digestOf(evidence, report);
    try {
      if (known.snapshot && !(await this.store.snapshots.about(known.snapshot.id)))
        known.snapshot = undefined;
      if (digest === known.snapshot?.digest) return undefined;
      known.snapshot = await this.store.clusters.addIfChanged(known.identity, { evidence, report, digest });
      await prune(this.store, this.settings.retention);
      return undefined;
    } catch (error) {
      return `The snapshot could not be stored: ${causeOf(error)}`;
    }
  }
}
