import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { SourceError } from './failure';
import { readCapped } from './http';
import { fileError } from './local-file';
import { combine, type Evidence, type SourceProblem } from '@/lib/evidence/evidence';
import { DUMP_HINT, fileEvidence, MAX_FILE_BYTES, parseFile, tooLarge } from '@/lib/parse/file';
import { unique } from '@/lib/util/collections';
import { agree, compareNames, formatNumber, list } from '@/lib/util/words';

const MAX_FOLDER_FILES = 10_000;
const STANDARD_INPUT = '-';

/** Gives each source an id of its own: the short name if that is free, else the path. */
type Namer = (short: string, full: string) => string;

function createNamer(): Namer {
  const taken = new Set(['kubernetes', 'etcd', 'settings']);
  return (short, full) => {
    let id = taken.has(short) ? full : short;
    for (let copy = 2; taken.has(id); copy++) id = `${full} (${copy})`;
    taken.add(id);
    return id;
  };
}

async function readOne(id: string, file: string): Promise<Evidence> {
  try {
    const isInput = file === STANDARD_INPUT;
    if (!isInput && (await stat(file)).size > MAX_FILE_BYTES) throw new SourceError(tooLarge(id));
    // A pipe has no size to check beforehand.
    return parseFile(
      id,
      await readCapped(isInput ? process.stdin : createReadStream(file), MAX_FILE_BYTES, id),
    );
  } catch (error) {
    const { failure } = fileError(file, error);
    return fileEvidence(id, 'failed', [failure.code === 'too-large' ? tooLarge(id) : failure]);
  }
}

/** Passes over hidden entries, pipes and sockets, and follows no link to a folder. */
async function filesBelow(folder: string, found: string[] = []): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
    throw fileError(folder, error);
  });
  for (const entry of entries.filter(({ name }) => !name.startsWith('.'))) {
    const full = path.join(folder, entry.name);
    if (entry.isDirectory()) await filesBelow(full, found);
    else if (entry.isFile() || (await stat(full).catch(() => undefined))?.isFile()) found.push(full);
    if (found.length > MAX_FOLDER_FILES) {
      const message = `The folder holds more than the limit of ${formatNumber(MAX_FOLDER_FILES)} files.`;
      throw new SourceError({ code: 'too-large', message, hint: 'Name the dumps themselves.' });
    }
  }
  return found;
}

/** A file that gave nothing counts as a damaged dump only if it is named like one. */
function isUnrelated({ sources: [source] }: Evidence): boolean {
  if (source?.state !== 'failed') return false;
  return source.problems[0]?.code === 'unrecognised' || !/\.(json|ya?ml)$/i.test(source.id);
}

function skipped(unrelated: Evidence[]): SourceProblem {
  const names = unrelated.flatMap(({ sources }) => sources.map(({ label }) => label));
  const message = `${list(names, 8)} ${agree(names, 'was', 'were')} skipped: Plumbline found nothing to read there.`;
  return { code: 'unrecognised', message };
}

/** The folder is itself a source only when it has something to say. */
async function readFolder(folder: string, idOf: Namer): Promise<Evidence> {
  const read: Evidence[] = [];
  for (const file of (await filesBelow(folder)).sort(compareNames)) {
    const below = path.relative(folder, file).replaceAll(path.sep, '/');
    read.push(await readOne(idOf(below, file), path.resolve(file)));
  }
  const used = read.filter((evidence) => !isUnrelated(evidence));
  const problems = used.length < read.length ? [skipped(read.filter(isUnrelated))] : [];
  if (used.length === 0) {
    const message = `${folder} holds no Kubernetes objects that Plumbline reads.`;
    return fileEvidence(idOf(folder, folder), 'failed', [
      { code: 'unrecognised', message, hint: DUMP_HINT },
      ...problems,
    ]);
  }
  return combine(problems.length > 0 ? [...used, fileEvidence(idOf(folder, folder), 'ok', problems)] : used);
}

async function readPath(given: string, idOf: Namer): Promise<Evidence> {
  if (given === STANDARD_INPUT) return readOne(idOf('standard input', given), given);
  const isFolder = (await stat(given).catch(() => undefined))?.isDirectory();
  if (!isFolder) return readOne(idOf(path.basename(given), given), given);
  return readFolder(given, idOf).catch((error: unknown) =>
    fileEvidence(idOf(given, given), 'failed', [fileError(given, error).failure]),
  );
}

/** Files, folders, and "-" for standard input. Never throws: a path that cannot be read is a failed source. */
export async function readPaths(paths: readonly string[]): Promise<Evidence> {
  const idOf = createNamer();
  const parts: Evidence[] = [];
  for (const given of unique(paths)) parts.push(await readPath(given, idOf));
  return combine(parts);
}
