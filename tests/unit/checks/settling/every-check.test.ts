import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';

const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => ({ file, text: readFileSync(path.join(folder, file), 'utf8') }));

it('tests the settling step of every check that has one', () => {
  const tests = filesIn(import.meta.dirname)
    .map(({ text }) => text)
    .join();
  const ids = filesIn('lib/checks')
    .filter(({ file, text }) => file.includes('/') && /\bsettle[:,]/.test(text))
    .map(({ file }) => path.basename(file, '.ts'));
  expect(ids.length).toBeGreaterThan(50);
  expect(ids.filter((id) => !tests.includes(`check: '${id}'`))).toEqual([]);
});
