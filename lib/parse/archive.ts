import {
  expand,
  isArchive,
  isGzip,
  isTar,
  isXz,
  isZip,
  untar,
  unzip,
  type Entry,
  type Receiver,
} from './archive-formats';
import {
  expandsTooFar,
  MAX_EXPANDED_BYTES,
  MAX_FILES,
  MAX_NESTING,
  nestedTooDeeply,
  tooManyFiles,
} from './limits';
import type { SourceProblem } from '@/lib/evidence/evidence';

/** A file, or an archive with what it holds. */
export type Opened = Entry | { path: string; entries: Opened[]; problems: SourceProblem[] };

class PastLimit extends Error {
  constructor(readonly problem: SourceProblem) {
    super(problem.message);
  }
}

const LONGEST_PATH = 1000;

const partsOf = (path: string) =>
  path
    .slice(-LONGEST_PATH)
    .split(/[/\\]/)
    .filter((part) => !/^\.{0,2}$/.test(part));

/** Without hidden files, and without the one folder that everything lies in. */
function tidy(entries: Entry[]): Entry[] {
  const visible = entries
    .map(({ path, bytes }) => ({ parts: partsOf(path), bytes }))
    .filter(({ parts }) => parts.length > 0 && !parts.some((part) => /^\.|^__MACOSX$/.test(part)));
  const top = visible[0]?.parts[0] ?? '';
  const isWrapper =
    !/^(etc|var|run|cluster-resources)$/.test(top) &&
    visible.every(({ parts }) => parts.length > 1 && parts[0] === top);
  return visible.map(({ parts, bytes }) => ({ path: parts.slice(isWrapper ? 1 : 0).join('/'), bytes }));
}

export function damage(archive: string, path?: string): SourceProblem {
  const what = path ? `${partsOf(path).join('/')} in ${archive}` : archive;
  return {
    code: 'malformed',
    message: `${what} is damaged, encrypted or cut short.`,
    hint: 'Pack or copy it again.',
  };
}

class Opener {
  #bytes = 0;
  #files = 0;

  constructor(private readonly name: string) {}

  async open({ path, bytes }: Entry, depth: number): Promise<Opened> {
    if (!isArchive(bytes)) return { path, bytes };
    if (depth > MAX_NESTING) throw new PastLimit(nestedTooDeeply(this.name));
    const files: Entry[] = [];
    const problems: SourceProblem[] = [];
    const receiver: Receiver = {
      grow: (size) => {
        if ((this.#bytes += size) > MAX_EXPANDED_BYTES) throw new PastLimit(expandsTooFar(this.name));
      },
      count: () => {
        if (++this.#files > MAX_FILES) throw new PastLimit(tooManyFiles(this.name));
      },
      file: (entry) => files.push(entry),
      damaged: (inside) => problems.push(damage(path, inside)),
    };
    const content = isGzip(bytes) || isXz(bytes) ? await expand(bytes, receiver) : bytes;
    if (isTar(content)) await untar(content, receiver);
    else if (isZip(content)) unzip(content, receiver);
    else if (problems.length === 0) return this.open({ path, bytes: content }, depth + 1);
    const entries: Opened[] = [];
    for (const file of tidy(files)) entries.push(await this.open(file, depth + 1));
    return { path, entries, problems };
  }
}

/** Opens gzip, xz, tar and zip in memory, by content. An archive past a limit is refused before any of it is parsed. */
export async function openArchives(file: Entry): Promise<Opened> {
  try {
    return await new Opener(file.path).open(file, 1);
  } catch (error) {
    if (error instanceof PastLimit) return { path: file.path, entries: [], problems: [error.problem] };
    throw error;
  }
}
