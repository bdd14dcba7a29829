import pLimit from 'p-limit';
import { methodOf, type NewJoin } from '@/lib/join/newcomer';
import type { IssuedJoin, Join, JoinList } from '@/lib/join/types';
import type { ClusterMonitor } from '@/lib/server/cluster-monitor';
import { causeOf, isRefused, type Refused } from '@/lib/server/errors';
import { log } from '@/lib/server/log';
import type { Upload } from '@/lib/server/upload';
import type { JoinRecord, JoinUpload } from '@/lib/store/join-store';
import { assess, whyBlocked } from './assess';
import { changedBy, type JoinChanges } from './changes';
import { GuidedJoin } from './guided-join';
import { beganOn, freshStateOf, topologyOf } from './join-cluster';
import { isOpen, newRecord, summaryOf } from './record';
import { TrackedJoin, type JoinContext } from './tracked-join';

type Draft = { id: string; command: null };

/** Every cluster's joins. Null means that there is no such cluster or join. */
export class Joins {
  readonly #loaded = new Map<string, GuidedJoin>();
  /** A name is looked up and taken in one turn. */
  readonly #naming = pLimit(1);

  constructor(private readonly context: JoinContext) {}

  /** Takes up the joins that were being watched when the server last stopped. */
  async resume(): Promise<void> {
    try {
      for (const id of await this.context.store.joins.watchedIds())
        void (await this.#find(id))?.watcher.lookNow();
    } catch (error) {
      log.error(`Earlier joins could not be resumed: ${causeOf(error)}`);
    }
  }

  stop(): void {
    for (const { watcher } of this.#loaded.values()) watcher.stop();
  }

  async list(cluster: string): Promise<JoinList | null> {
    const monitor = this.context.monitors.get(cluster);
    if (!monitor) return null;
    const method = methodOf(await topologyOf(monitor));
    const joins = (await this.#recordsOn(monitor)).map((record) => ({ ...summaryOf(record), cluster }));
    return { joins, mintsTokens: this.context.mintsTokens, method };
  }

  async create(cluster: string, request: NewJoin): Promise<IssuedJoin | Draft | Refused | null> {
    const monitor = this.context.monitors.get(cluster);
    if (!monitor) return null;
    const state = await freshStateOf(monitor);
    const { name, address, role, replaces = null, draft, ttlSeconds } = request;
    const method = request.method ?? methodOf(state.topology) ?? 'kubeadm';
    const record = newRecord(cluster, await monitor.identity(), { name, address, role, method, replaces });
    record.assessment = assess(record, state, []);
    if (!draft) record.step = 'progress';
    const blocked = draft ? undefined : whyBlocked(record, record.assessment);
    const guided = blocked ?? (await this.#register(monitor, record));
    if (isRefused(guided)) return guided;
    if (draft) return { id: record.id, command: null };
    try {
      return await guided.issue(ttlSeconds, state);
    } finally {
      // Its caller never learns the id, so a join that got no command must not keep the name.
      if (record.state === 'draft') await guided.cancel();
    }
  }

  async read(id: string): Promise<Join | null> {
    return (await this.#find(id))?.view() ?? null;
  }

  async change(id: string, changes: JoinChanges): Promise<Join | Refused | null> {
    const guided = await this.#find(id);
    if (!guided) return null;
    const { join } = guided;
    const refused = await join.exclusively(() => this.#naming(() => this.#change(join, changes)));
    if (changes.ran) await guided.watcher.lookNow();
    return refused ?? guided.view();
  }

  async issue(id: string, ttlSeconds?: number): Promise<IssuedJoin | Refused | null> {
    return (await this.#find(id))?.issue(ttlSeconds) ?? null;
  }

  async cancel(id: string): Promise<boolean | Refused> {
    return (await this.#find(id))?.cancel() ?? false;
  }

  async add(id: string, kind: JoinUpload['kind'], upload: Upload): Promise<Join | Refused | null> {
    return (await this.#find(id))?.add(kind, upload) ?? null;
  }

  async recheck(id: string): Promise<Join | null> {
    return (await this.#find(id))?.recheck() ?? null;
  }

  async collectorScript(id: string): Promise<string | Refused | null> {
    return (await this.#find(id))?.collectorScript() ?? null;
  }

  async #find(id: string): Promise<GuidedJoin | undefined> {
    const record = this.#loaded.has(id) ? null : await this.context.store.joins.get(id);
    // Another request may have loaded it meanwhile.
    if (record && !this.#loaded.has(id))
      this.#loaded.set(id, new GuidedJoin(new TrackedJoin(record, this.context)));
    return this.#loaded.get(id);
  }

  #register(monitor: ClusterMonitor, record: JoinRecord): Promise<GuidedJoin | Refused> {
    return this.#naming(async () => {
      const taken = await this.#whyTaken(monitor, record.newcomer.name);
      if (taken) return taken;
      const guided = new GuidedJoin(new TrackedJoin(record, this.context));
      await guided.join.save();
      this.#loaded.set(record.id, guided);
      return guided;
    });
  }

  async #change(join: TrackedJoin, changes: JoinChanges): Promise<Refused | undefined> {
    const changed = changedBy(join.record, changes);
    if (isRefused(changed)) return changed;
    const newName = changes.name === join.record.newcomer.name ? undefined : changes.name;
    const monitor = newName && (await join.monitor());
    const taken = monitor ? await this.#whyTaken(monitor, newName) : undefined;
    if (!taken) await join.update(changed);
    return taken;
  }

  async #recordsOn(monitor: ClusterMonitor): Promise<JoinRecord[]> {
    const records = await this.context.store.joins.list(await monitor.addresses());
    const isOwn = await Promise.all(records.map((record) => beganOn(monitor, record)));
    return records.filter((_, index) => isOwn[index]);
  }

  async #whyTaken(monitor: ClusterMonitor, name: string): Promise<Refused | undefined> {
    const records = await this.#recordsOn(monitor);
    const rival = records.find((record) => isOpen(record) && record.newcomer.name === name);
    if (!rival) return undefined;
    return {
      refused: 'join-open',
      message: `A join of ${name} is already open, with the id ${rival.id}. Go on with that one, or cancel it.`,
      details: { findings: [], joinId: rival.id },
    };
  }
}
