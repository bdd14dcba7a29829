import { appendFileSync, closeSync, existsSync, fsyncSync, openSync, readFileSync, writeSync } from 'node:fs';
import { newId } from './rows';
import { writeWhole } from '@/lib/sources/whole-file';

/** No line crosses a disk's sector, so each is written whole or not at all. */
const LINE_BYTES = 64;
const SPARE_LINES = 1024;

const lineOf = (text: string) => `${text.padEnd(LINE_BYTES - 1)}\n`;

interface Entry {
  id: string;
  /** When it would have expired anyway. After that its line is free, as is a blank one. */
  until: number;
}

function entriesIn(content: string): Entry[] {
  return Array.from({ length: Math.floor(content.length / LINE_BYTES) }, (_, line) => {
    const [id = '', until] = content.slice(line * LINE_BYTES, (line + 1) * LINE_BYTES).split(' ');
    return { id, until: Number(until) || 0 };
  });
}

const idsInForce = (entries: Entry[]) => entries.flatMap(({ id, until }) => (until > Date.now() ? id : []));

export const revokedIn = (file: string): string[] =>
  existsSync(file) ? idsInForce(entriesIn(readFileSync(file, 'latin1'))) : [];

/**
 * The ids of credentials that were ended early. The file keeps blank lines in stock and is written in place,
 * so ending one needs neither free space nor a working database.
 */
export class Revocations {
  /** Random, and new with each new file. */
  readonly id: string;
  readonly #entries: Entry[];
  readonly #ids: Set<string>;

  constructor(private readonly file: string) {
    if (!existsSync(file)) writeWhole(file, lineOf(newId()) + lineOf('').repeat(SPARE_LINES));
    const content = readFileSync(file, 'latin1');
    this.id = content.slice(0, LINE_BYTES).trim();
    if (!/^[\da-f]{32}$/.test(this.id)) throw new Error(`${file} is damaged, and must be removed`);
    this.#entries = entriesIn(content.slice(LINE_BYTES));
    this.#ids = new Set(idsInForce(this.#entries));
  }

  has(id: string): boolean {
    return this.#ids.has(id);
  }

  /** If this throws, the id still counts as revoked until the process ends. */
  add(id: string, until: Date): void {
    this.#ids.add(id);
    const free = this.#entries.findIndex((entry) => entry.until <= Date.now());
    const line = free < 0 ? this.#entries.length : free;
    const descriptor = openSync(this.file, 'r+');
    try {
      const written = writeSync(descriptor, lineOf(`${id} ${until.getTime()}`), (line + 1) * LINE_BYTES);
      if (written < LINE_BYTES) throw new Error(`${this.file} could not be written: the disk is full`);
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    this.#entries[line] = { id, until: until.getTime() };
    this.#restock();
  }

  /** For a credential that has a row. Either the entry or the deletion is enough to end it. */
  async end(id: string, until: Date, deleteRow: () => Promise<unknown>): Promise<void> {
    try {
      this.add(id, until);
    } catch {
      return void (await deleteRow());
    }
    await Promise.allSettled([deleteRow()]);
  }

  #restock(): void {
    const missing = SPARE_LINES - (this.#entries.length - idsInForce(this.#entries).length);
    if (missing < SPARE_LINES / 2) return;
    try {
      appendFileSync(this.file, lineOf('').repeat(missing));
      this.#entries.push(...entriesIn(lineOf('').repeat(missing)));
    } catch {
      // The disk is full, which is what the stock is for.
    }
  }
}

export const revocationsOf = (database: string): string => `${database}-revoked`;
