/** The longest delay that a timer can hold. */
const LONGEST_MS = 2 ** 31 - 1;

interface Rest {
  /** How many times as long as its last run the task rests. */
  times: number;
  leastMs?: number;
}

/** Runs a task by the earliest time asked for, yet never so often that it leaves no time for other work. */
export class Paced {
  #timer?: NodeJS.Timeout;
  #dueAt = Infinity;
  #restsUntil = 0;
  #isRunning = false;

  /** The task reports its own failures. */
  constructor(
    private readonly task: () => Promise<unknown>,
    private readonly rest: Rest = { times: 2 },
  ) {}

  by(time: number): void {
    if (time >= this.#dueAt) return;
    this.#dueAt = time;
    this.#arm();
  }

  /** The task is being done by other means, so what was asked for until now is no longer due. */
  cancel(): void {
    this.#dueAt = Infinity;
    this.#arm();
  }

  #arm(): void {
    clearTimeout(this.#timer);
    if (this.#isRunning || this.#dueAt === Infinity) return;
    const wait = Math.max(this.#dueAt, this.#restsUntil, Date.now()) - Date.now();
    this.#timer = setTimeout(() => void this.#run(), Math.min(wait, LONGEST_MS)).unref();
  }

  async #run(): Promise<void> {
    const start = Date.now();
    this.#dueAt = Infinity;
    this.#isRunning = true;
    await Promise.allSettled([this.task()]);
    this.#isRunning = false;
    const { times, leastMs = 0 } = this.rest;
    this.#restsUntil = Date.now() + Math.max(leastMs, times * (Date.now() - start));
    this.#arm();
  }
}
