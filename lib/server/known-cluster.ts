import { causeOf } from './errors';
import { log } from './log';
import { prune } from './retention';
import { withStandIns } from './stand-in';
import type { Settings } from '@/lib/config/settings';
import type { Evidence } from '@/lib/evidence/evidence';
import type { Report } from '@/lib/report/report';
import type { ClusterIdentity } from '@/lib/store/cluster-store';
import { digestOf } from '@/lib/store/digest';
import type { SnapshotRef } from '@/lib/store/snapshot-store';
import type { Store } from '@/lib/store/store';

/** What is remembered of one cluster from one read to the next, and its place in the history. */
export class KnownCluster {
  snapshot?: SnapshotRef;
  /** Why the newest change could not be stored. The next report then tries again. */
  storeError?: string;

  private constructor(
    readonly identity: ClusterIdentity,
    /** What its own sources last said. */
    public evidence: Evidence | null,
    private readonly store: Store,
  ) {}

  static async recall(identity: ClusterIdentity, name: string, store: Store): Promise<KnownCluster> {
    const evidence = await store.clusters.newestEvidence(identity, name).catch((error) => {
      log.error(`The last snapshot of ${name} cannot be read: ${causeOf(error)}`);
      return null;
    });
    return new KnownCluster(identity, evidence, store);
  }

  /** Gives `fresh` with stand-ins for what it lacks. */
  takeIn(fresh: Evidence): Evidence {
    return (this.evidence = this.evidence ? withStandIns(fresh, this.evidence) : fresh);
  }

  async save(evidence: Evidence, report: Report, retention: Settings['retention']): Promise<void> {
    const { store } = this;
    const digest = digestOf(evidence, report);
    try {
      if (this.snapshot && !(await store.snapshots.about(this.snapshot.id))) this.snapshot = undefined;
      if (digest !== this.snapshot?.digest) {
        this.snapshot = await store.clusters.addIfChanged(this.identity, { evidence, report, digest });
        await prune(store, retention);
      }
      this.storeError = undefined;
    } catch (error) {
      this.storeError = `The snapshot could not be stored: ${causeOf(error)}`;
    }
  }
}
