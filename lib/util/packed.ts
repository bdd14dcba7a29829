/**
 * JSON turned on its side: a list of like objects becomes one column for each field, and each text is held once.
 * A large report is mostly such lists, so it is far shorter this way, and quicker to compress and to parse.
 */

import { groupBy, sum } from './collections';

type Column =
  | { same: unknown }
  | { plain: unknown[] }
  /** Steps through the table of texts. They are mostly 0 or 1, which compresses to almost nothing. */
  | { steps: number[] }
  | { keys: string[]; fields: Column[] }
  | { places: Column[] }
  | { lengths: number[]; items: Column }
  | { kinds: number[]; parts: Column[] };

export interface Packed {
  packed: 1;
  texts: string[];
  root: Column;
}

type Fields = Record<string, unknown>;

/** In a list this short, what stands in one place is like what stands there in its fellows. */
const LONGEST_TUPLE = 24;

const keysOf = (object: Fields): string[] => Object.keys(object).filter((key) => object[key] !== undefined);

/** Values of one kind can share a column. */
function kindOf(value: unknown): string | number {
  if (typeof value === 'string') return 'text';
  if (typeof value !== 'object' || value === null) return 'plain';
  if (Array.isArray(value)) return Math.min(value.length, LONGEST_TUPLE + 1);
  return JSON.stringify(keysOf(value as Fields));
}

/** Far quicker than comparing their kinds. */
function hasKeys(value: unknown, keys: string[]): boolean {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return false;
  let at = 0;
  for (const key in value) if ((value as Fields)[key] !== undefined && key !== keys[at++]) return false;
  return at === keys.length;
}

function numberOf<T>(numbers: Map<T, number>, item: T): number {
  const known = numbers.get(item);
  if (known === undefined) numbers.set(item, numbers.size);
  return known ?? numbers.size - 1;
}

function splitByKind(values: unknown[]): { kinds: number[]; parts: unknown[][] } {
  const [first] = values;
  const keys = typeof first === 'object' && first && !Array.isArray(first) && keysOf(first as Fields);
  const numbers = new Map([[kindOf(first), 0]]);
  const kinds = values.map((value) => (keys && hasKeys(value, keys) ? 0 : numberOf(numbers, kindOf(value))));
  if (numbers.size === 1) return { kinds, parts: [values] };
  const parts = Array.from(numbers, (): unknown[] => []);
  kinds.forEach((kind, at) => parts[kind]?.push(values[at]));
  return { kinds, parts };
}

/** `value` is plain data. Like JSON, it loses the fields that are undefined. */
export function pack(value: unknown): Packed {
  const texts = new Map<string, number>();

  function textColumn(values: string[]): Column {
    let last = 0;
    const numbers = values.map((text, at) =>
      text === values[at - 1] ? last : (last = numberOf(texts, text)),
    );
    return { steps: numbers.map((number, at) => number - (numbers[at - 1] ?? 0)) };
  }

  function listColumn(lists: unknown[][], first: unknown[]): Column {
    return first.length > LONGEST_TUPLE
      ? { lengths: lists.map(({ length }) => length), items: columnOf(lists.flat()) }
      : { places: first.map((_, place) => columnOf(lists.map((list) => list[place]))) };
  }

  function columnOf(values: unknown[]): Column {
    const [first] = values;
    const isObject = typeof first === 'object' && first !== null;
    if ((!isObject || values.length > 1) && values.every((other) => other === first))
      return { same: first ?? null };
    const { kinds, parts } = splitByKind(values);
    if (parts.length > 1) return { kinds, parts: parts.map(columnOf) };
    if (typeof first === 'string') return textColumn(values as string[]);
    if (!isObject) return { plain: values };
    if (Array.isArray(first)) return listColumn(values as unknown[][], first);
    const keys = keysOf(first as Fields);
    const fields = keys.map((key) => columnOf((values as Fields[]).map((object) => object[key])));
    return fields.every((field) => 'same' in field) ? { same: first } : { keys, fields };
  }

  const root = columnOf([value]);
  return { packed: 1, texts: [...texts.keys()], root };
}

export const isPacked = (body: unknown): body is Packed =>
  typeof body === 'object' && body !== null && 'packed' in body && body.packed === 1;

/** Equal parts of the result may be one object, so it must not be changed. */
export function unpack({ texts, root }: Packed): unknown {
  function objectsOf(keys: string[], fields: Column[], size: number): Fields[] {
    const blank = Object.fromEntries(keys.map((key) => [key, null]));
    const objects = Array.from({ length: size }, (): Fields => ({ ...blank }));
    fields.forEach((field, index) => {
      const [key, values] = [keys[index] ?? '', valuesOf(field, size)];
      objects.forEach((object, at) => (object[key] = values[at]));
    });
    return objects;
  }

  function valuesOf(column: Column, size: number): unknown[] {
    if ('same' in column) return new Array<unknown>(size).fill(column.same);
    if ('plain' in column) return column.plain;
    if ('keys' in column) return objectsOf(column.keys, column.fields, size);
    let at = 0;
    if ('steps' in column) return column.steps.map((step) => texts[(at += step)]);
    if ('places' in column) {
      const places = column.places.map((place) => valuesOf(place, size));
      return Array.from({ length: size }, (_, row) => places.map((values) => values[row]));
    }
    if ('lengths' in column) {
      const items = valuesOf(column.items, sum(column.lengths));
      return column.lengths.map((length) => items.slice(at, (at += length)));
    }
    const rows = groupBy(column.kinds, (kind) => kind);
    const parts = column.parts.map((part, kind) => valuesOf(part, rows.get(kind)?.length ?? 0).values());
    return column.kinds.map((kind): unknown => parts[kind]?.next().value);
  }

  return valuesOf(root, 1)[0];
}
