import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parseFiles } from '@/lib/parse/files';
import { analyse } from '@/lib/report/analyse';
import { NOW } from './objects';

const FOLDER = path.join(import.meta.dirname, '../fixtures/cases');

export interface CaseFile {
  name: string;
  text: string;
}

function filesOf(input: string): CaseFile[] {
  const entries = readdirSync(input, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  return entries.map((entry) => {
    const file = path.join(entry.parentPath, entry.name);
    return { name: path.relative(input, file), text: readFileSync(file, 'utf8') };
  });
}

/** Pastes written after public bug reports, each with its model-labelled answer. */
export const CASES = readdirSync(FOLDER).map((name) => ({
  name,
  files: filesOf(path.join(FOLDER, name, 'input')),
  expected: JSON.parse(readFileSync(path.join(FOLDER, name, 'expected.json'), 'utf8')),
}));

export const evidenceOfFiles = (files: CaseFile[]) =>
  parseFiles(files.map(({ name, text }) => ({ name, bytes: new TextEncoder().encode(text) })));

export const diagnoseFiles = async (files: CaseFile[]) =>
  analyse(await evidenceOfFiles(files), { now: new Date(NOW) });
