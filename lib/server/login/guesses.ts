import { createHash } from 'node:crypto';

const MOST_GUESSES = 10;
const WINDOW_MS = 60_000;

/** Counts the wrong tokens from each address. The same one again is a script with an old token, and no guess. */
export class Guesses {
  readonly #byAddress = new Map<string, Set<string>>();

  /** Even the right token is refused then, or guessing could go on. */
  areTooManyFrom(address: string): boolean {
    return (this.#byAddress.get(address)?.size ?? 0) >= MOST_GUESSES;
  }

  noteWrong(address: string, token: string): void {
    const guesses = this.#byAddress.get(address) ?? new Set();
    if (guesses.size === 0) setTimeout(() => this.#byAddress.delete(address), WINDOW_MS).unref();
    this.#byAddress.set(address, guesses.add(createHash('sha256').update(token).digest('hex')));
  }
}
