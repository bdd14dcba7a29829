import type { Found } from '@/lib/parse/format';
import type { Line, Section } from '@/lib/parse/transcript/section';
import { groupBy } from '@/lib/util/collections';
import { nonEmpty, operandsOf } from './lines';

/** The lines of one file, or of text whose file is not known. */
export interface ShownFile {
  path?: string;
  lines: Line[];
}

/** What grep puts before a line when it searches several files, or numbers its lines. */
const GREP_PREFIX = /^(\/[\w./@+-]{1,300}):(?:\d{1,6}:)?(?!$| No such| Is a dir| Permission)/;
const LINE_NUMBER = /^\d{1,6}[:-]/;
/** `systemctl cat` names each file in a comment. */
const UNIT_HEADER = /^# (\/\S{1,300}\.(?:service|conf))$/;
/** The name of a paste, rather than of a file on a host. */
const NOTES = /\.(?:txt|md|log|out)$|^(?:-|stdin|standard input|paste)$|\*/i;

/** The path of the one file that a section shows. */
export const pathOf = ({ path }: Section): string | undefined =>
  path && !NOTES.test(path) ? path : undefined;

function splitByFile(section: Section, lines: Line[]): ShownFile[] {
  const isNumbered = section.command('grep')?.args.some((word) => /^-[a-z]{0,4}n[a-z]{0,4}$/i.test(word));
  let current = pathOf(section);
  const placed = lines.map((line) => {
    current = UNIT_HEADER.exec(line.text)?.[1] ?? current;
    const [prefix, path = current] =
      GREP_PREFIX.exec(line.text) ?? (isNumbered ? LINE_NUMBER.exec(line.text) : null) ?? [];
    return { path, line: prefix ? { ...line, text: line.text.slice(prefix.length) } : line };
  });
  return [...groupBy(placed, ({ path }) => path ?? '').values()].map((group) => ({
    path: group[0].path,
    lines: group.map(({ line }) => line),
  }));
}

const splits = new WeakMap<Line[], ShownFile[]>();

/** The unread lines, by the file that they are from. */
export function filesIn(section: Section, { unread }: Found): ShownFile[] {
  const files = splits.get(unread) ?? splitByFile(section, unread);
  splits.set(unread, files);
  return files;
}

export interface OneLineFile {
  path: string;
  line: Line;
}

/** Files that hold one value, as those of /proc and /sys do. */
export function oneLineFilesIn(section: Section, found: Found): OneLineFile[] {
  const paths = section.commands.flatMap((command) => (command.program === 'cat' ? operandsOf(command) : []));
  if (paths.length < 2) {
    return filesIn(section, found).flatMap(({ path, lines }) => {
      const line = lines.find(({ text }) => text !== '');
      return path && line ? [{ path, line }] : [];
    });
  }
  // Each file gives one line, be it an error; with fewer or more there is no telling whose is whose.
  const lines = nonEmpty(section.lines);
  if (lines.length !== paths.length) return [];
  return lines.map((line, index) => ({ path: paths[index] ?? '', line }));
}

/** A file's lines without the prose that follows them. `shape` fits the lines of its syntax. */
export function withoutProse(lines: readonly Line[], shape: RegExp): Line[] {
  const fits = ({ text }: Line) => text !== '' && shape.test(text);
  const paragraph = lines.findIndex(
    (line, index) => lines[index - 1]?.text === '' && line.text !== '' && !fits(line),
  );
  const kept = paragraph < 0 ? lines : lines.slice(0, paragraph);
  return kept.slice(0, kept.findLastIndex(fits) + 1);
}

export const textOf = (lines: readonly Line[]): string => lines.map(({ text }) => text).join('\n');
