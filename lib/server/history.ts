import type { ClusterMonitor, Monitors } from './cluster-monitor';
import type { HistoryPage } from './history-types';
import type { Mutes } from './mutes';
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
    return this.store.history.page(clusterId, before, (await this.mutes.list(cluster)) ?? []);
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

  async #clusterIdOf(monitor: ClusterMonitor): Promise<number | null> {
    return this.store.clusters.idOf(await monitor.identity());
  }
}
