import { isAlarm } from './alarms';
import { succeededBy, type Fault } from '@/lib/report/faults';

/** A restart or a rollout breaks things for a moment. */
const LONGEST_BLIP_MS = 5000;

interface Tracked {
  fault: Fault;
  firstSeenAt: number;
  isAnnounced: boolean;
  goneSince?: number;
}

export type News = Record<'appeared' | 'cleared' | 'dismissed', Fault[]>;

/** Turns one cluster's faults into news, so that one that comes and goes is announced once and cleared once. */
export class Damper {
  readonly #tracked: Map<string, Tracked>;
  /** When there may be news, though nothing has changed. */
  dueAt = Infinity;

  constructor(
    announced: Fault[],
    private readonly holdMs: number,
  ) {
    this.#tracked = new Map(
      announced.map((fault) => [fault.key, { fault, firstSeenAt: 0, isAnnounced: true }]),
    );
  }

  get announced(): Fault[] {
    return [...this.#tracked.values()].flatMap(({ fault, isAnnounced }) => (isAnnounced ? fault : []));
  }

  /** A fault that is now muted, explained by another or unconfirmed is still among `present`, and has not cleared. */
  see(present: Fault[], dismissed: readonly string[], now: number): News {
    this.dueAt = Infinity;
    const isDue = (time: number) => {
      if (time > now) this.dueAt = Math.min(this.dueAt, time);
      return time <= now;
    };
    const news: News = { appeared: [], cleared: [], dismissed: [] };
    for (const fault of present) {
      const tracked = this.#tracked.get(fault.key) ?? { fault, firstSeenAt: now, isAnnounced: false };
      if (!tracked.isAnnounced && !isAlarm(fault)) continue;
      this.#tracked.set(fault.key, tracked);
      [tracked.fault, tracked.goneSince] = [fault, undefined];
      if (tracked.isAnnounced || !isDue(tracked.firstSeenAt + Math.min(this.holdMs, LONGEST_BLIP_MS)))
        continue;
      tracked.isAnnounced = true;
      news.appeared.push(fault);
    }
    const keys = new Set(present.map(({ key }) => key));
    const isSucceeded = succeededBy(news.appeared);
    for (const [key, tracked] of this.#tracked) {
      if (keys.has(key)) continue;
      const isDismissed = dismissed.includes(key);
      const isReplaced = isSucceeded(tracked.fault);
      if (!isDismissed && !isReplaced && !isDue((tracked.goneSince ??= now) + this.holdMs)) continue;
      this.#tracked.delete(key);
      if (tracked.isAnnounced && !isReplaced) news[isDismissed ? 'dismissed' : 'cleared'].push(tracked.fault);
    }
    return news;
  }
}
