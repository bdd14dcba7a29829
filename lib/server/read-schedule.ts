import { Paced } from './paced';

const FIRST_RETRY_MS = 250;

/** When a cluster is read: at its interval, and sooner when a watch asks for that or is lost. */
export class ReadSchedule {
  readonly #reads: Paced;
  #retryMs = FIRST_RETRY_MS;
  #lostAt = -Infinity;

  constructor(
    read: () => Promise<unknown>,
    private readonly intervalMs: number,
  ) {
    this.#reads = new Paced(read, { times: 0, leastMs: FIRST_RETRY_MS });
  }

  soon(): void {
    this.#reads.by(Date.now());
  }

  /** Each loss in a row waits twice as long, so a server that ends every watch is listed at the interval. */
  watchLost(): void {
    if (!this.#isRecovering()) this.#retryMs = FIRST_RETRY_MS;
    this.#lostAt = Date.now();
    this.#reads.by(Date.now() + this.#retryMs);
  }

  began(): void {
    this.#reads.cancel();
    this.#retryMs = Math.min(2 * this.#retryMs, this.intervalMs);
  }

  ended({ answered }: { answered: boolean }): void {
    this.#reads.by(Date.now() + (!answered && this.#isRecovering() ? this.#retryMs : this.intervalMs));
  }

  #isRecovering(): boolean {
    return Date.now() - this.#lostAt < 2 * this.intervalMs;
  }
}
