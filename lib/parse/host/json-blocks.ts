import type { z } from 'zod';
import type { Found } from '@/lib/parse/format';
import type { Line } from '@/lib/parse/transcript/section';
import { textOf } from './shown-files';

const OPENING = /^\s*(?:\{\s*(?:"|\}?$)|\[\s*(?:\{|\]?$))/;

/** How many brackets a line leaves open. No JSON string spans lines. */
function depthChange(text: string): number {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '\\') at++;
    else if (character === '"') inString = !inString;
    else if (inString) continue;
    else if (character === '{' || character === '[') depth++;
    else if (character === '}' || character === ']') depth--;
  }
  return depth;
}

function findBlocks(lines: Line[]): Line[][] {
  const blocks: Line[][] = [];
  let depth = 0;
  for (const line of lines) {
    if (depth > 0) blocks.at(-1)?.push(line);
    else if (OPENING.test(line.text)) blocks.push([line]);
    else continue;
    depth = Math.max(0, depth + depthChange(line.text));
  }
  return blocks;
}

const known = new WeakMap<Line[], Line[][]>();

export function jsonBlocksIn({ unread }: Found): Line[][] {
  const blocks = known.get(unread) ?? findBlocks(unread);
  known.set(unread, blocks);
  return blocks;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export interface JsonKind<T> {
  /** For a message: "the CNI config". */
  title: string;
  /** Tells it from other JSON, even when it is damaged. */
  isOne(text: string): boolean;
  schema: z.ZodType<T>;
}

/** The JSON documents of one kind among the unread lines. A damaged one is reported. */
export function jsonIn<T>(
  found: Found,
  { title, isOne, schema }: JsonKind<T>,
): { value: T; lines: Line[] }[] {
  return jsonBlocksIn(found).flatMap((lines) => {
    const text = textOf(lines);
    if (!isOne(text)) return [];
    found.use(lines);
    const document = parseJson(text);
    const { data, error } = schema.safeParse(document);
    if (!error) return [{ value: data, lines }];
    const field = error.issues[0]?.path.join('.') || 'its top level';
    const cause =
      document === undefined ? 'is not valid JSON, or is cut short' : `has a wrong value at ${field}`;
    found.problem(`${title} ${cause}`, lines[0]);
    return [];
  });
}
