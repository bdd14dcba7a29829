import { combine, type Evidence } from '@/lib/evidence/evidence';
import { parseFile } from '@/lib/parse/file';

export interface UploadedFile {
  name: string;
  bytes: Uint8Array;
}

/** A file's name becomes its source's id, and forms send same-named files from different folders. */
export function parseUpload(files: UploadedFile[]): Evidence {
  const taken = new Set<string>();
  const parts = files.map(({ name, bytes }) => {
    let id = name;
    for (let copy = 2; taken.has(id); copy++) id = `${name} (${copy})`;
    taken.add(id);
    return parseFile(id, bytes);
  });
  return combine(parts);
}

/** Undefined when the evidence holds something to judge. */
export function whyUnusable({ sources, observations }: Evidence): string | undefined {
  if (observations.length > 0) return undefined;
  const problems = sources.flatMap((source) => source.problems.map(({ message }) => message));
  return ['Nothing usable was sent.', ...problems].join(' ');
}
