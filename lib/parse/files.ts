import { openArchives, type Opened } from './archive';
import { fileEvidence, FileStream, parseFile, unrecognised } from './file';
import { layoutOf } from './folder-layout';
import { MAX_FILE_BYTES, tooLarge } from './limits';
import { fewProblems } from './problems';
import type { Place } from './transcript/split';
import { combine, type Evidence, type SourceProblem } from '@/lib/evidence/evidence';
import { agree, compareNames, list } from '@/lib/util/words';

/** A file that is no archive, as it is read. A problem ends it. */
export type Chunks = AsyncIterable<Uint8Array | SourceProblem>;

/** A file's bytes, or why they could not be had. */
export type Content = Uint8Array | SourceProblem | Chunks;

interface Member {
  /** Below the folder, with forward slashes. */
  path: string;
  read(): Promise<Content> | Content | Opened;
}

/** A file that gave nothing counts as damaged only if it is named like a dump or an archive. */
function isUnrelated({ sources: [source], observations }: Evidence): boolean {
  if (source?.state !== 'failed' || observations.length > 0) return false;
  return (
    source.problems[0]?.code === 'unrecognised' || !/\.(json|ya?ml|zip|tar|tgz|tar\.gz)$/i.test(source.id)
  );
}

function skipped(unrelated: Evidence[]): SourceProblem[] {
  const names = unrelated.flatMap(({ sources }) => sources.map(({ label }) => label));
  const message = `${list(names, 8)} ${agree(names, 'was', 'were')} skipped: Plumbline found nothing to read there.`;
  return names.length > 0 ? [{ code: 'unrecognised', message }] : [];
}

async function parseChunks(file: FileStream, chunks: Chunks): Promise<Evidence> {
  for await (const chunk of chunks) {
    if ('code' in chunk) file.failure = chunk;
    else file.push(chunk);
    if (file.failure) break;
  }
  return file.end();
}

/** Parses files, folders and archives, and gives each source an id of its own. It never throws. */
export class FileParser {
  readonly #taken = new Set(['kubernetes', 'etcd', 'settings']);

  /** `host` owns whatever names no host itself. */
  constructor(private readonly host?: string) {}

  /** `fullName` tells it from another file of the same name. */
  file(name: string, content: Content, fullName = name): Promise<Evidence> {
    const path = (fullName.startsWith('/') ? fullName : name).replace(/\.gz$/, '');
    return this.#parse(this.#idOf(name, fullName), content, { host: this.host, path });
  }

  /** Members are read one at a time, so a folder may be larger than memory. */
  folder(name: string, members: Member[]): Promise<Evidence> {
    const idOf = (path: string) => this.#idOf(path, `${name}/${path}`);
    return this.#gather(this.#idOf(name, name), members, idOf, this.host, []);
  }

  #idOf(short: string, full: string): string {
    let id = this.#taken.has(short) ? full : short;
    for (let copy = 2; this.#taken.has(id); copy++) id = `${full} (${copy})`;
    this.#taken.add(id);
    return id;
  }

  async #parse(id: string, content: Content | Opened, place: Place): Promise<Evidence> {
    if ('code' in content) return fileEvidence(id, 'failed', [content]);
    if (Symbol.asyncIterator in content) return parseChunks(new FileStream(id, place), content);
    if ('bytes' in content) return parseFile(id, content.bytes, place);
    if ('path' in content) {
      const members = content.entries.map((entry) => ({ path: entry.path, read: () => entry }));
      const idOf = (path: string) => this.#idOf(`${id}/${path}`, `${id}/${path}`);
      return this.#gather(id, members, idOf, place.host, fewProblems(content.problems));
    }
    if (content.length > MAX_FILE_BYTES) return fileEvidence(id, 'failed', [tooLarge(id)]);
    return this.#parse(id, await openArchives({ path: id, bytes: content }), place);
  }

  /** A folder or an archive is itself a source only when it has something to say. */
  async #gather(
    id: string,
    members: Member[],
    idOf: (path: string) => string,
    host: string | undefined,
    damage: SourceProblem[],
  ): Promise<Evidence> {
    const placeOf = layoutOf(members.map(({ path }) => path));
    const read: Evidence[] = [];
    for (const member of members.toSorted((a, b) => compareNames(a.path, b.path))) {
      const place = placeOf(member.path);
      read.push(
        await this.#parse(idOf(member.path), await member.read(), { ...place, host: place.host ?? host }),
      );
    }
    const used = read.filter((evidence) => !isUnrelated(evidence));
    const problems = [...damage, ...skipped(read.filter(isUnrelated))];
    if (used.length === 0)
      return fileEvidence(id, 'failed', damage.length > 0 ? problems : [unrecognised(id), ...problems]);
    const own = problems.length > 0 ? [fileEvidence(id, damage.length > 0 ? 'partial' : 'ok', problems)] : [];
    return combine([...used, ...own]);
  }
}

/**
 * Uploaded files and archives. A name with slashes is a path below a folder that was given, without that
 * folder's own name. `host` owns whatever names no host itself.
 */
export async function parseFiles(
  files: { name: string; bytes: Uint8Array }[],
  host?: string,
): Promise<Evidence> {
  const parser = new FileParser(host);
  if (files.some(({ name }) => name.includes('/')))
    return parser.folder(
      'The folder',
      files.map(({ name, bytes }) => ({ path: name, read: () => bytes })),
    );
  const parts: Evidence[] = [];
  for (const { name, bytes } of files) parts.push(await parser.file(name, bytes));
  return combine(parts);
}
