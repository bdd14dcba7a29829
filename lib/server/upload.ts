import type { Preview } from './api-types';
import type { Refused } from './errors';
import { together } from './pieces';
import type { Evidence } from '@/lib/evidence/evidence';
import { FactIndex } from '@/lib/evidence/fact-index';
import { isHostKind } from '@/lib/evidence/facts';
import { FileParser, parseFiles } from '@/lib/parse/files';
import { layoutOf } from '@/lib/parse/folder-layout';
import { PASTE_NAME } from '@/lib/parse/upload-rules';
import { groupBy, unique } from '@/lib/util/collections';

export interface UploadedFile {
  name: string;
  bytes: Uint8Array;
}

export interface Upload {
  files: UploadedFile[];
  /** Owns whatever names no host itself. */
  host?: string;
}

const topOf = ({ name }: UploadedFile) => name.slice(0, name.indexOf('/') + 1);

/**
 * The folders that are no host's own: one that is sent alone, and one that holds several hosts' folders.
 * Subfolders that two folders both have sort their files, and are no hosts.
 */
function wrappersIn(files: UploadedFile[]): Map<string, UploadedFile[]> {
  const byTop = groupBy(
    files.filter(({ name }) => name !== PASTE_NAME),
    topOf,
  );
  const folders = [...byTop].flatMap(([top, held]) => {
    const paths = held.map(({ name }) => name.slice(top.length));
    const placeOf = layoutOf(paths);
    return top ? { top, held, hosts: unique(paths.flatMap((path) => placeOf(path).host ?? [])) } : [];
  });
  const holders = groupBy(
    folders.flatMap(({ hosts }) => hosts),
    (host) => host,
  );
  const holdsHosts = (hosts: string[]) =>
    hosts.length > 1 && hosts.every((host) => holders.get(host)?.length === 1);
  return new Map(
    folders.filter(({ hosts }) => byTop.size === 1 || holdsHosts(hosts)).map(({ top, held }) => [top, held]),
  );
}

export async function parseUpload({ files, host }: Upload): Promise<Evidence> {
  const wrappers = wrappersIn(files);
  let evidence = await parseFiles(
    files.filter((file) => !wrappers.has(topOf(file))),
    host,
  );
  for (const [top, held] of wrappers) {
    const members = held.map(({ name, bytes }) => ({ path: name.slice(top.length), read: () => bytes }));
    evidence = together(evidence, await new FileParser({ host }).folder(top.slice(0, -1), members));
  }
  return evidence;
}

export const problemsIn = ({ sources }: Evidence): string[] =>
  sources.flatMap(({ problems }) =>
    problems.map(({ message, hint }) => (hint ? `${message} ${hint}` : message)),
  );

/** Undefined when the evidence holds something to judge. */
export function whyUnusable(evidence: Evidence): Refused | undefined {
  if (evidence.observations.length > 0) return undefined;
  return {
    refused: 'nothing-usable',
    message: ['Nothing usable was sent.', ...problemsIn(evidence)].join(' '),
  };
}

export function previewOf(evidence: Evidence): Preview {
  const listed = new FactIndex(evidence).all('expectedHost').filter(({ recap }) => !recap);
  return {
    sources: evidence.sources,
    unusable: whyUnusable(evidence)?.message ?? null,
    needsHost: evidence.observations.some(({ kind, origin }) => isHostKind(kind) && !origin.host),
    expectedHosts: listed.map(({ name }) => name),
  };
}
