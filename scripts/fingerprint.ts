import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';

const GENERATED = path.join('lib', 'generated');

function filesIn(entry: string): string[] {
  if (entry === GENERATED || !existsSync(entry)) return [];
  if (!statSync(entry).isDirectory()) return [entry];
  return readdirSync(entry).flatMap((name) => filesIn(path.join(entry, name)));
}

/** Remembers in `stampFile` what some output was made from. It goes by content, as git resets file times. */
export function fingerprint(stampFile: string, inputs: string[]) {
  const hash = createHash('sha256');
  for (const file of inputs.flatMap(filesIn).sort()) hash.update(`${file}\0`).update(readFileSync(file));
  const digest = hash.digest('hex');
  return {
    unchanged: existsSync(stampFile) && readFileSync(stampFile, 'utf8') === digest,
    record: () => writeFileSync(stampFile, digest),
  };
}
