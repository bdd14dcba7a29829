import type { Format, Found } from '@/lib/parse/format';
import type { Command } from '@/lib/parse/transcript/command';
import type { Line, Section } from '@/lib/parse/transcript/section';
import { addFile, isWatched, missingPathsIn, normalPath } from './files';
import { hasOption, isVerbatim, matching, nonEmpty, operandsOf, wordsOf } from './lines';

const LONG_ROW = /^[-dlcbsp][-rwxsStT]{9}[.+@]?\s+\d+\s/;
/** "total 8", in any language. */
const TOTAL = /^\p{L}+ \d[\d.,]*[KMGT]?$/u;
const FOLDER_HEADING = /^(\/\S*):$/;
const NAME = /^[\w.@+/:=#-]*[\w*@=/~#]$/;
const PROSE = /^(?:[A-Z][a-z]*|the|is|are|and|of|in|on|it|so|but|no|not|empty|nothing)$/;

/** The names on one line of ls, or undefined when it is something else. */
function namesOn(text: string, isLong: boolean): string[] | undefined {
  if (TOTAL.test(text)) return [];
  const words = wordsOf(text.replace(/ -> .*/, ''));
  if (LONG_ROW.test(text)) return words.slice(-1);
  return !isLong && words.every((word) => /^\.{1,2}$/.test(word) || (NAME.test(word) && !PROSE.test(word)))
    ? words
    : undefined;
}

function addEntry(found: Found, folder: string | undefined, word: string, line: Line): void {
  const name = word.replace(/[*@=/]$/, '');
  if (name.startsWith('/')) addFile(found, name, true, line);
  else if (folder && !/^\.{1,2}$/.test(name)) addFile(found, `${folder}/${name}`, true, line);
}

function readLs(section: Section, found: Found, command: Command): void {
  const operands = operandsOf(command).map(normalPath);
  if (!operands.some((path) => isWatched(path.replace(/\*.*/, '')))) return;
  const missing = new Map(missingPathsIn(section.lines).map(({ line, path }) => [line, path]));
  const absent = new Set(missing.values());
  const isFolderListing = operands.length === 1 && !hasOption(command, 'd');
  let folder = isFolderListing ? operands.find((path) => !absent.has(path)) : undefined;
  const listed = new Set(folder ? [folder] : []);
  let isAnswered = !section.promptless && section.raw.trim() === '' && !section.filtered;
  for (const line of nonEmpty(section.lines)) {
    const text = line.text.trim();
    if (missing.has(line) || section.isComplaint(line)) continue;
    const heading = FOLDER_HEADING.exec(text)?.[1];
    const names = heading ? [] : namesOn(text, hasOption(command, 'l'));
    // Prose may follow a listing. A row that is not understood may be a file.
    if (!names && !/\s/.test(text)) listed.clear();
    if (!names) break;
    if (heading) listed.add((folder = normalPath(heading)));
    // Given a file, ls prints its path.
    if (folder && names.includes(folder)) listed.delete(folder);
    for (const name of names) addEntry(found, folder, name, line);
    found.use(line);
    isAnswered = true;
  }
  for (const path of isAnswered ? [...listed].filter(isWatched) : []) {
    addFile(found, path, true);
    found.whole('file', path);
  }
}

function readPaths(found: Found): string[] {
  const paths = matching(found.unread, /^\/\S+$/).map(({ line }) => ({
    line,
    path: normalPath(line.text.trim()),
  }));
  for (const { path, line } of paths) addFile(found, path, true, line);
  return paths.map(({ path }) => path);
}

function readFind(found: Found, { args }: Command): void {
  const printed = new Set(readPaths(found));
  // Any test, such as -name, leaves files out.
  if (args.some((word) => word.startsWith('-'))) return;
  for (const root of args.map(normalPath))
    if (isWatched(root) && printed.has(root)) found.whole('file', root);
}

export const listings: Format = {
  name: 'ls',
  read(section, found) {
    const [ls, find] = [section.command('ls'), section.command('find')];
    if (ls && section.commands.length === 1 && isVerbatim(ls)) readLs(section, found, ls);
    if (find && isVerbatim(find)) readFind(found, find);
    else if (find ?? section.command('rpm', 'dpkg', 'dpkg-query', 'locate')) readPaths(found);
  },
};
