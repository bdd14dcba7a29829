import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { SourceError } from './failure';
import { readCapped } from './http';
import { fileError } from './local-file';
import { combine, type Evidence } from '@/lib/evidence/evidence';
import { FileParser, type Content } from '@/lib/parse/files';
import { MAX_FILE_BYTES, MAX_FILES, tooLarge, tooManyFiles } from '@/lib/parse/limits';
import { unique } from '@/lib/util/collections';

const STANDARD_INPUT = '-';

async function contentOf(name: string, file: string): Promise<Content> {
  try {
    const isInput = file === STANDARD_INPUT;
    if (!isInput && (await stat(file)).size > MAX_FILE_BYTES) return tooLarge(name);
    // A pipe has no size to check beforehand.
    return await readCapped(isInput ? process.stdin : createReadStream(file), MAX_FILE_BYTES, name);
  } catch (error) {
    const { failure } = fileError(file, error);
    return failure.code === 'too-large' ? tooLarge(name) : failure;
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
    if (found.length > MAX_FILES) throw new SourceError(tooManyFiles('The folder'));
  }
  return found;
}

async function readFolder(folder: string, parser: FileParser): Promise<Evidence> {
  const files = await filesBelow(folder).catch((error: unknown) => fileError(folder, error).failure);
  if (!Array.isArray(files)) return parser.file(folder, files);
  const members = files.map((file) => {
    const below = path.relative(folder, file).replaceAll(path.sep, '/');
    return { path: below, read: () => contentOf(below, path.resolve(file)) };
  });
  return parser.folder(folder, members);
}

async function readPath(given: string, parser: FileParser): Promise<Evidence> {
  const isInput = given === STANDARD_INPUT;
  if (!isInput && (await stat(given).catch(() => undefined))?.isDirectory()) return readFolder(given, parser);
  const name = isInput ? 'standard input' : path.basename(given);
  return parser.file(name, await contentOf(name, given), given);
}

/** Files, folders, archives, and "-" for standard input. Never throws: a path that cannot be read is a failed source. */
export async function readPaths(paths: readonly string[]): Promise<Evidence> {
  const parser = new FileParser();
  const parts: Evidence[] = [];
  for (const given of unique(paths)) parts.push(await readPath(given, parser));
  return combine(parts);
}
