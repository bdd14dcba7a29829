import type { LiveReport } from './api-types';
import { addressOf } from './cluster-address';
import { causeOf } from './errors';
import { oneAtATime } from './one-at-a-time';
import { clusterUidIn, withStandIns } from './stand-in';
import type { Evidence } from '@/lib/evidence/evidence';
import { analyse } from '@/lib/report/analyse';
import type { Report, Verdict } from '@/lib/report/report';
import { readCluster } from '@/lib/sources/read-cluster';
import type { ClusterTarget } from '@/lib/sources/target';
import { digestOf } from '@/lib/store/digest';
import type { ClusterIdentity, SnapshotRef, Store } from '@/lib/store/store';

/** What is remembered of the cluster from one read to the next. */
interface Known {
  identity: ClusterIdentity;
  evidence: Evidence | null;
  snapshot?: SnapshotRef;
}

/** Keeps one cluster's report current, from the first time that it is asked for. */
export class ClusterMonitor {
  verdict: Verdict | null = null;
  #known?: Known;
  #current?: Promise<LiveReport>;
  #timer?: NodeJS.Timeout;

  constructor(
    private readonly target: ClusterTarget,
    private readonly store: Store,
    private readonly refreshSeconds: number,
  ) {}

  /** The newest report. Only the first is waited for. */
  report(): Promise<LiveReport> {
    return (this.#current ??= this.refresh());
  }

  readonly refresh = oneAtATime(async () => {
    clearTimeout(this.#timer);
    const reading = this.#read();
    this.verdict = await reading.then(
      ({ verdict }) => verdict,
      (error) => {
        console.error(`Reading ${this.target.name} failed:`, error);
        return null;
      },
    );
    // A failure replaces the last report too, which would otherwise pass for a current one.
    this.#current = reading;
    // Nobody waits for the timer's read, and a failure has been logged above.
    this.#timer = setTimeout(() => void Promise.allSettled([this.refresh()]), this.refreshSeconds * 1000);
    return reading;
  });

  async #read(): Promise<LiveReport> {
    const fresh = await readCluster(this.target);
    const known = await this.#recall(fresh);
    const evidence = known.evidence ? withStandIns(fresh, known.evidence) : fresh;
    const report = analyse(evidence, { now: new Date(), name: this.target.name });
    known.evidence = evidence;
    this.#known = known;

    const storeError = await this.#save(known, evidence, report);
    const snapshot = known.snapshot ? { id: known.snapshot.id, createdAt: known.snapshot.createdAt } : null;
    return { ...report, snapshot, storeError };
  }

  /** What is known of the cluster that `fresh` came from, which need not be the one that was read last. */
  async #recall(fresh: Evidence): Promise<Known> {
    const uid = clusterUidIn(fresh);
    const last = this.#known;
    const address = (await addressOf(this.target)) ?? last?.identity.address ?? this.target.name;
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
