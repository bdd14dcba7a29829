import pLimit from 'p-limit';
import type { Monitors } from '@/lib/server/cluster-monitor';
import { oneAtATime } from '@/lib/server/one-at-a-time';
import type { JoinRecord } from '@/lib/store/join-store';
import type { Store } from '@/lib/store/store';
import { monitorOf } from './join-cluster';
import { needsWatching } from './record';

export interface JoinContext {
  store: Store;
  monitors: Monitors;
  mintsTokens: boolean;
}

/** The one copy in memory of a join's record, which requests and the watcher share. */
export class TrackedJoin {
  watchError: string | null = null;
  /** Whatever makes or deletes a token, or changes the join's state, waits its turn here. */
  readonly exclusively = pLimit(1);
  #saved?: string;

  constructor(
    readonly record: JoinRecord,
    readonly context: JoinContext,
  ) {}

  readonly save = oneAtATime(async () => {
    const record = structuredClone(this.record);
    const watched = needsWatching(record);
    const content = JSON.stringify([record, watched]);
    if (content === this.#saved) return;
    await this.context.store.joins.save(record, watched);
    this.#saved = content;
  });

  update(changes: Partial<JoinRecord>): Promise<void> {
    Object.assign(this.record, changes);
    return this.save();
  }

  monitor() {
    return monitorOf(this.context.monitors, this.record);
  }

  uploads() {
    return this.context.store.joins.uploads(this.record.id);
  }
}
