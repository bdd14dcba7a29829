import { cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { runOrExit } from './run';

/** Next's image optimiser, which is off, and whose binaries would tie the package to one platform. */
const UNUSED = ['node_modules/sharp', 'node_modules/@img'];

/** Builds the pages and routes as a standalone Next application that npm can pack. */
export function buildWeb(folder: string): void {
  runOrExit('next build', { NODE_ENV: 'production' });
  rmSync(folder, { recursive: true, force: true });
  // npm leaves symbolic links out of a package.
  cpSync('.next/standalone', folder, { recursive: true, dereference: true });
  cpSync('.next/static', path.join(folder, '.next/static'), { recursive: true });
  cpSync('public', path.join(folder, 'public'), { recursive: true });
  writeFileSync(path.join(folder, 'package.json'), JSON.stringify({ type: 'module' }));

  // Next copies .env files, which may hold the builder's secrets.
  const envFiles = readdirSync(folder).filter((name) => name.startsWith('.env'));
  for (const entry of [...UNUSED, ...envFiles]) {
    rmSync(path.join(folder, entry), { recursive: true, force: true });
  }
}
