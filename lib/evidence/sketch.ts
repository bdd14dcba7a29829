/**
 * A table of any length in a fixed space: a checksum and an invertible Bloom table. Both are sums over the rows, so
 * the difference of two sketches is the sketch of the rows that differ, and a few of those can be read back.
 * lib/collector/parts/tables.sh does the same sums in awk, so no step may leave the 53 bits of a double.
 */
import type { PeerTable } from './facts';
import { ipv4Number, ipv4Text } from '@/lib/net/range';

/** A route's address and next hop, a neighbour's address and MAC, or a forwarding entry's MAC and address. */
export type Row = readonly [key: string, value: string];

/** `times` is 1 for a row that only the first of two tables has, and -1 for one that only the second has. */
export interface Surplus {
  row: Row;
  times: number;
}

/** A row goes into one cell of each part. About 60 rows can be read back. */
const PARTS = 4;
const CELLS_IN_PART = 24;
export const CELLS = PARTS * CELLS_IN_PART;

const [TWO_16, TWO_24, TWO_32, TWO_48] = [2 ** 16, 2 ** 24, 2 ** 32, 2 ** 48];
const [P, Q] = [67108859, 67108837];

/** The checksum, then each cell's three sums, in hex. */
const TEXT = new RegExp(`^[\\da-f]{12}(?: [\\da-f]{26}){${CELLS}}$`);

export const isSketch = (text: string): boolean => TEXT.test(text);

/** Stands for rows of which nothing may be told. `digitsFor` gives at least 26 random hex digits. */
export const noiseSketch = (digitsFor: (field: number) => string): string =>
  Array.from({ length: CELLS + 1 }, (_, field) => digitsFor(field).slice(0, field === 0 ? 12 : 26)).join(' ');

const wrap = (value: number, modulus: number) => ((value % modulus) + modulus) % modulus;
const hex = (value: number, digits: number) => value.toString(16).padStart(digits, '0');

const macNumber = (mac: string) => parseInt(mac.replaceAll(':', ''), 16);
const macText = (mac: number) => hex(mac, 12).replace(/..(?!$)/g, '$&:');

type Numbers = readonly [ip: number, other: number];

function numbersOf(table: PeerTable, [key, value]: Row): Numbers {
  if (table === 'fdb') return [ipv4Number(value), macNumber(key)];
  return [ipv4Number(key), table === 'route' ? ipv4Number(value) : macNumber(value)];
}

function rowOf(table: PeerTable, [ip, other]: Numbers): Row {
  if (table === 'fdb') return [macText(other), ipv4Text(ip)];
  return [ipv4Text(ip), table === 'route' ? ipv4Text(other) : macText(other)];
}

/** The squaring matters: under a linear hash, two peers that swapped their MACs would leave the sums unchanged. */
function hashOf([ip, other]: Numbers) {
  const [w, x, y, z] = [Math.floor(ip / TWO_16), ip % TWO_16, Math.floor(other / TWO_24), other % TWO_24];
  let a = (w * 40503011 + x * 25165843 + y * 50331653 + z * 12582917 + 1) % P;
  let b = (w * 31415971 + x * 27182839 + y * 16180339 + z * 57721567 + 2) % Q;
  for (let round = 0; round < 2; round++) {
    a = (a + b * b) % P;
    b = (b + a * a) % Q;
  }
  return { place: a, check: b % TWO_24, sum: (a % TWO_24) * TWO_24 + (b % TWO_24) };
}

const cellsAt = (place: number): number[] =>
  Array.from(
    { length: PARTS },
    (_, part) => part * CELLS_IN_PART + (Math.floor(place / CELLS_IN_PART ** part) % CELLS_IN_PART),
  );

/** What a sketch's checksum would be with these rows too. It costs far less than reading the cells. */
export const checksumWith = (table: PeerTable, sketch: string, rows: readonly Row[]): number =>
  rows.reduce(
    (total, row) => (total + hashOf(numbersOf(table, row)).sum) % TWO_48,
    parseInt(sketch.slice(0, 12), 16),
  );

type Cell = [ip: number, other: number, check: number];

export class Sketch {
  #sum = 0;
  #cells = Array.from({ length: CELLS }, (): Cell => [0, 0, 0]);

  constructor(
    private readonly table: PeerTable,
    rows: Iterable<Row> = [],
  ) {
    this.add(rows);
  }

  add(rows: Iterable<Row>, times = 1): this {
    for (const row of rows) this.#put(numbersOf(this.table, row), times);
    return this;
  }

  /** `text` must have passed `isSketch`. */
  addSketch(text: string, times = 1): this {
    const [sum = '', ...cells] = text.split(' ');
    this.#sum = wrap(this.#sum + times * parseInt(sum, 16), TWO_48);
    cells.forEach((cell, at) => {
      const part = (from: number, to: number) => parseInt(cell.slice(from, to), 16);
      this.#addToCell(at, [part(0, 8), part(8, 20), part(20, 26)], times);
    });
    return this;
  }

  toString(): string {
    const cells = this.#cells.map(([ip, other, check]) => hex(ip, 8) + hex(other, 12) + hex(check, 6));
    return [hex(this.#sum, 12), ...cells].join(' ');
  }

  /** Takes the rows out, one by one. Undefined when there are too many: a part of them is never given. */
  peel(): Surplus[] | undefined {
    const found: Surplus[] = [];
    const waiting = [...this.#cells.keys()];
    for (let at = waiting.pop(); at !== undefined && found.length < CELLS; at = waiting.pop()) {
      for (const times of [1, -1]) {
        const numbers = this.#soleRowIn(at, times);
        if (!numbers) continue;
        found.push({ row: rowOf(this.table, numbers), times });
        waiting.push(...this.#put(numbers, -times));
      }
    }
    return this.#sum === 0 && this.#cells.every((cell) => cell.every((sum) => sum === 0)) ? found : undefined;
  }

  #soleRowIn(at: number, times: number): Numbers | undefined {
    const [ip = 0, other = 0, check = 0] = this.#cells[at] ?? [];
    if (ip === 0 && other === 0 && check === 0) return undefined;
    const numbers = [wrap(times * ip, TWO_32), wrap(times * other, TWO_48)] as const;
    const hash = hashOf(numbers);
    return hash.check === wrap(times * check, TWO_24) && cellsAt(hash.place).includes(at)
      ? numbers
      : undefined;
  }

  /** Gives the cells that it changed. */
  #put(numbers: Numbers, times: number): number[] {
    const { place, check, sum } = hashOf(numbers);
    const places = cellsAt(place);
    this.#sum = wrap(this.#sum + times * sum, TWO_48);
    for (const at of places) this.#addToCell(at, [numbers[0], numbers[1], check], times);
    return places;
  }

  #addToCell(at: number, [ip, other, check]: Cell, times: number): void {
    const cell = this.#cells[at];
    if (!cell) return;
    cell[0] = wrap(cell[0] + times * ip, TWO_32);
    cell[1] = wrap(cell[1] + times * other, TWO_48);
    cell[2] = wrap(cell[2] + times * check, TWO_24);
  }
}
