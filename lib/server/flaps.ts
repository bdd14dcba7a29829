import type { SnapshotRef } from '@/lib/store/snapshot-store';

/** A fault and its repair are history. The third time in a row is flapping. */
const MOST_REPEATS = 2;

interface Stored {
  snapshot: SnapshotRef;
  times: number;
  leftAt: number;
}

/** Knows the states that a cluster keeps coming back to, so that each return need not be stored. */
export class Flaps {
  readonly #recent = new Map<string, Stored>();
  #present = { digest: '', since: 0 };

  constructor(private readonly holdMs: number) {}

  /** The snapshot that shows this state until it has lasted. Undefined when it should be stored now. */
  enter(digest: string, now: number): { snapshot: SnapshotRef; until: number } | undefined {
    if (digest !== this.#present.digest) {
      const left = this.#recent.get(this.#present.digest);
      if (left) left.leftAt = now;
      for (const [known, { leftAt }] of this.#recent)
        if (now - leftAt > this.holdMs) this.#recent.delete(known);
      this.#present = { digest, since: now };
    }
    const [stored, until] = [this.#recent.get(digest), this.#present.since + this.holdMs];
    return stored && stored.times >= MOST_REPEATS && now < until
      ? { snapshot: stored.snapshot, until }
      : undefined;
  }

  stored(snapshot: SnapshotRef, now: number): void {
    const times = (this.#recent.get(snapshot.digest)?.times ?? 0) + 1;
    this.#recent.set(snapshot.digest, { snapshot, times, leftAt: now });
  }
}
