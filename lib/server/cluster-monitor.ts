import { setTimeout as delay } from 'node:timers/promises';
import { AddedEvidence } from './added-evidence';
import type { AddedSummary, LiveReport } from './api-types';
import { addressOf } from './cluster-address';
import { causeOf } from './errors';
import { joinAdded } from './join-added';
import { oneAtATime } from './one-at-a-time';
import { clusterUidIn, unanswered, withStandIns } from './stand-in';
import type { Settings } from '@/lib/config/settings';
import type { Evidence } from '@/lib/evidence/evidence';
import { analyse } from '@/lib/report/analyse';
import type { Report, Verdict } from '@/lib/report/report';
import { readCluster } from '@/lib/sources/read-cluster';
import type { ClusterTarget } from '@/lib/sources/target';
import type { Piece } from '@/lib/store/added-store';
import { digestOf } from '@/lib/store/digest';
import type { ClusterIdentity, SnapshotRef, Store } from '@/lib/store/store';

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

/** Keeps one cluster's report current, from the first time that it is asked for. */
export class ClusterMonitor {
  verdict: Verdict | null = null;
  readonly #added: AddedEvidence;
  #known?: Known;
  /** The last read that has ended. */
  #last?: Promise<Reading>;
  #current?: Promise<LiveReport>;
  #firstRead?: Promise<LiveReport>;
  #timer?: NodeJS.Timeout;

  constructor(
    private readonly target: ClusterTarget,
    private readonly store: Store,
    private readonly timing: Pick<Settings, 'refreshSeconds' | 'staleAfterSeconds'>,
  ) {
    this.#added = new AddedEvidence(store.added, timing.staleAfterSeconds);
  }

  /** The newest report. Only the first is waited for, and not for long if added evidence can be shown. */
  async report(): Promise<LiveReport> {
    if (this.#current) return this.#current;
    const first = this.#begin();
    await this.#patience();
    const canShow = !this.#current && (await this.added()).some(({ stale }) => !stale);
    return this.#current ?? (canShow ? this.#judge() : first);
  }

  readonly refresh = oneAtATime(async () => {
    clearTimeout(this.#timer);
    const reading = readCluster(this.target).then((fresh) => this.#reading(fresh));
    this.#known = await reading.then(
      ({ known }) => known,
      () => this.#known,
    );
    this.#last = reading;
    // Nobody waits for the timer's read, and a failure is logged when it is judged.
    const again = () => void Promise.allSettled([this.refresh()]);
    return this.#judge().finally(() => (this.#timer = setTimeout(again, this.timing.refreshSeconds * 1000)));
  });

  async address(): Promise<string> {
    return (await addressOf(this.target)) ?? this.#known?.identity.address ?? this.target.name;
  }

  async added(): Promise<AddedSummary[]> {
    return this.#added.list(await this.#addresses());
  }

  /** Resolves once the report includes the pieces. */
  async add(pieces: Piece[], tokenId?: string): Promise<AddedSummary[]> {
    const ids = new Set(await this.store.added.put(await this.#addresses(), pieces, tokenId));
    await this.#patience();
    return (await this.#judge()).added.filter(({ id }) => ids.has(id));
  }

  async remove(id: string): Promise<boolean> {
    const existed = await this.store.added.remove(await this.#addresses(), id);
    if (existed && this.#current) await this.#judge();
    return existed;
  }

  #begin(): Promise<LiveReport> {
    return (this.#firstRead ??= this.refresh());
  }

  async #patience(): Promise<void> {
    if (!this.#current) await Promise.race([Promise.allSettled([this.#begin()]), delay(PATIENCE_MS)]);
  }

  async #addresses(): Promise<string[]> {
    const address = await this.address();
    const identity = this.#known?.identity;
    return this.store.addressesOf(identity?.address === address ? identity : { address });
  }

  /** Judges the last read together with the added evidence, and contacts nothing. */
  readonly #judge = oneAtATime(async () => {
    const judging = this.#analyse();
    this.verdict = await judging.then(
      ({ verdict }) => verdict,
      (error) => {
        console.error(`Reading ${this.target.name} failed:`, error);
        return null;
      },
    );
    // A failure replaces the last report too, which would otherwise pass for a current one.
    this.#current = judging;
    return judging;
  });

  async #analyse(): Promise<LiveReport> {
    const last = this.#last;
    const { known, fresh, live } = await (last ?? this.#reading(unanswered(this.target)));
    const added = await this.added();
    const evidence = joinAdded(live, fresh, await this.#added.evidenceOf(added));
    const report = analyse(evidence, { now: new Date(), name: this.target.name });

    // A read that is still under way is no state of the cluster.
    const storeError = last && (await this.#save(known, evidence, report));
    const snapshot = known.snapshot ? { id: known.snapshot.id, createdAt: known.snapshot.createdAt } : null;
    return { ...report, snapshot, storeError, added };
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
    const evidence = await this.store.newestEvidence(identity, this.target.name).catch((error) => {
      console.error(`The last snapshot of ${this.target.name} cannot be read: ${causeOf(error)}`);
      return null;
    });
    return { identity, evidence };
  }

  /** Gives the reason if the change could not be stored. The next read then tries again. */
  async #save(known: Known, evidence: Evidence, report: Report): Promise<string | undefined> {
    const digest = digestOf(evidence, report);
    if (digest === known.snapshot?.digest) return undefined;
    try {
      known.snapshot = await this.store.addIfChanged(known.identity, { evidence, report, digest });
      return undefined;
    } catch (error) {
      return `The snapshot could not be stored: ${causeOf(error)}`;
    }
  }
}
