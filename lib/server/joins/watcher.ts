import { setTimeout as delay } from 'node:timers/promises';
import { causeOf } from '@/lib/server/errors';
import { log } from '@/lib/server/log';
import { oneAtATime } from '@/lib/server/one-at-a-time';
import type { JoinRecord } from '@/lib/store/join-store';
import { isPresent } from '@/lib/util/collections';
import { look } from './look';
import { needsWatching } from './record';
import type { TrackedJoin } from './tracked-join';

const BRISK_MS = 1000;
const SLOW_MS = 30_000;
/** How long looks stay brisk after the last sign of life: while the join runs, and after its end. */
const ATTENTION_MS = { joining: 2 * 3_600_000, ended: 5 * 60_000 };
/** How long a request waits for the look that it asked for. */
const PATIENCE_MS = 3000;

/** The time between two looks. `askedAt` is when somebody last asked for the join. */
export function pauseFor(record: JoinRecord, askedAt: number, now: number): number {
  const { state, createdAt, issued, ranAt, endedAt, stages } = record;
  const events = [createdAt, issued?.last, ranAt, endedAt, ...stages.map(({ at }) => at)].filter(isPresent);
  const quietMs = now - Math.max(askedAt, ...events.map((time) => Date.parse(time)));
  return quietMs < ATTENTION_MS[state === 'joining' ? state : 'ended'] ? BRISK_MS : SLOW_MS;
}

/** Keeps looking at one join for as long as it needs that, whether or not a page is open. */
export class Watcher {
  #timer?: NodeJS.Timeout;
  #askedAt = 0;
  #isSlow = false;
  #stopped = false;

  constructor(private readonly join: TrackedJoin) {}

  /** Starts the watching if need be, and resolves once what has just changed has been taken in. */
  async lookNow(): Promise<void> {
    await Promise.race([this.#round(), delay(PATIENCE_MS)]);
  }

  /** Somebody is following the join, so it is looked at briskly again. */
  async attend(): Promise<void> {
    this.#askedAt = Date.now();
    if (this.#isSlow) await this.lookNow();
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  readonly #round = oneAtATime(async () => {
    const { record } = this.join;
    clearTimeout(this.#timer);
    this.#isSlow = false;
    if (this.#stopped || !needsWatching(record)) return;
    const began = Date.now();
    await look(this.join).catch((error) => this.#report(error));
    const pause = pauseFor(record, this.#askedAt, Date.now());
    this.#isSlow = pause === SLOW_MS;
    // A long look takes from the pause, but leaves the worker thread half of it.
    this.#timer = setTimeout(() => void this.#round(), Math.max(pause / 2, began + pause - Date.now()));
  });

  #report(error: unknown): void {
    const cause = causeOf(error);
    if (cause !== this.join.watchError)
      log.error({ join: this.join.record.id, err: error }, 'Watching a join failed');
    this.join.watchError = cause;
  }
}
