import type { ClusterMonitor, Monitors } from './cluster-monitor';
import type { HistoryPage } from './history-types';
import type { Mutes } from './mutes';
import { applyMutes } from '@/lib/report/mutes';
import type { About } from '@/lib/store/snapshot-store';
import type { Store } from '@/lib/store/store';

/** Ties stored snapshots to the clusters that are served now, whatever those were called at the time. */
export class History {
  constructor(
    private readonly store: Store,
    private readonly monitors: Monitors,
    private readonly mutes: Mutes,
  ) {}

  async page(cluster: string, before?: string): Promise<HistoryPage | null> {
    const monitor = this.monitors.get(cluster);
    if (!monitor) return null;
    const clusterId = await this.#clusterIdOf(monitor);
    if (clusterId === null) return before === undefined ? { snapshots: [], total: 0, more: false } : null;
    const page = await this.store.history.page(clusterId, before);
    return page && this.#withMutes(cluster, page);
  }

  /** The live cluster whose history a snapshot is in. Of two contexts, the one that stored it. */
  async clusterOf({ clusterId, name }: About): Promise<string | null> {
    if (clusterId === null) return null;
    const namesake = this.monitors.get(name ?? '');
    for (const monitor of new Set([namesake, ...this.monitors.values()])) {
      if (monitor && (await this.#clusterIdOf(monitor)) === clusterId) return monitor.target.name;
    }
    return null;
  }

  async remove(id: string): Promise<boolean> {
    const existed = await this.store.snapshots.remove(id);
    await Promise.all([...this.monitors.values()].map((monitor) => monitor.snapshotDeleted(id)));
    return existed;
  }

  /** Gives each entry the verdict of its own page. Reports are unpacked only where a mute could change that. */
  async #withMutes(cluster: string, page: HistoryPage): Promise<HistoryPage> {
    const mutes = await this.mutes.list(cluster);
    if (!mutes?.length) return page;
    for (const entry of page.snapshots.filter(({ verdict }) => verdict.level !== 'ok')) {
      const report = await this.store.snapshots.report(entry.id);
      if (report) entry.verdict = applyMutes(report, mutes, new Date()).verdict;
    }
    return page;
  }

  async #clusterIdOf(monitor: ClusterMonitor): Promise<number | null> {
    return this.store.clusters.idOf(await monitor.identity());
  }
}
