import type { Monitors } from './cluster-monitor';
import type { Refused } from './errors';
import type { MuteSummary } from './history-types';
import { CHECKS } from '@/lib/checks/catalogue';
import { applyMutes } from '@/lib/report/mutes';
import type { Report } from '@/lib/report/report';
import type { NewMute } from '@/lib/store/mute-store';
import type { Store } from '@/lib/store/store';

/** Each cluster's mutes: those made in the dashboard, and those of plumbline.yaml. */
export class Mutes {
  constructor(
    private readonly store: Store,
    private readonly monitors: Monitors,
    private readonly onChange: () => Promise<void>,
  ) {}

  async list(cluster: string): Promise<MuteSummary[] | null> {
    const monitor = this.monitors.get(cluster);
    if (!monitor) return null;
    const stored = await this.store.mutes.list(await monitor.addresses());
    return [
      ...stored.map((mute): MuteSummary => ({ ...mute, from: 'dashboard' })),
      ...(monitor.target.mutes ?? []).map((mute): MuteSummary => ({ ...mute, from: 'settings' })),
    ];
  }

  async applied<T extends Report>(cluster: string, report: T): Promise<T> {
    return applyMutes(report, (await this.list(cluster)) ?? [], new Date());
  }

  async add(cluster: string, mute: NewMute): Promise<MuteSummary | Refused | null> {
    const monitor = this.monitors.get(cluster);
    if (!monitor) return null;
    if (!CHECKS.some(({ id }) => id === mute.check)) {
      return {
        refused: 'unknown-check',
        message: `There is no check "${mute.check}". The page /checks lists them.`,
      };
    }
    const stored = await this.store.mutes.put(await monitor.addresses(), mute);
    await this.onChange();
    return { ...stored, from: 'dashboard' };
  }

  async remove(cluster: string, id: string): Promise<boolean | Refused> {
    const monitor = this.monitors.get(cluster);
    if (!monitor) return false;
    if (monitor.target.mutes?.some((mute) => mute.id === id)) {
      return {
        refused: 'forbidden',
        message: 'This mute is set in plumbline.yaml. Remove it there, and restart.',
      };
    }
    const existed = await this.store.mutes.remove(await monitor.addresses(), id);
    await this.onChange();
    return existed;
  }
}
