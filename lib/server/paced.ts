/** How many times as long as its last run a task rests. */
const REST = 2;
/** The longest delay that a timer can hold. */
const LONGEST_MS = 2 ** 31 - 1;

/** Runs a task by the earliest time asked for, yet never so often that it leaves no time for other work. */
export class Paced {
  #timer?: NodeJS.Timeout;
  #dueAt = Infinity;
  #restsUntil = 0;
  #isRunning = false;

  /** The task reports its own failures. */
  constructor(private readonly task: () => Promise<unknown>) {}

  by(time: number): void {
    if (time >= this.#dueAt) return;
    this.#dueAt = time;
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
    this.#restsUntil = Date.now() + REST * (Date.now() - start);
    this.#arm();
  }
}
