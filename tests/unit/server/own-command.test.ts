import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { ownCommand } from '@/lib/server/own-command';

const root = mkdtempSync(path.join(tmpdir(), 'plumbline-path-'));
afterAll(() => rmSync(root, { recursive: true }));

function installedIn(name: string) {
  const folder = path.join(root, name);
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, 'plumbline'), '', { mode: 0o755 });
  return folder;
}

it('is the short name where the package is installed', () => {
  expect(ownCommand(`${root}:${installedIn('bin')}`)).toBe('plumbline');
});

it('is the path of the script in a checkout, and under npx', () => {
  expect(ownCommand(root)).toMatch(/^node '?\/.*cli\.js'?$/);
  expect(ownCommand(`${installedIn('node_modules/.bin')}:${root}`)).toBe(ownCommand(root));
});
