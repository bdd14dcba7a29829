// Installs the npm packages unless they match the lock file. Plain JavaScript, as nothing is installed yet.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const packagesIn = (lockFile) =>
  existsSync(lockFile) ? JSON.parse(readFileSync(lockFile, 'utf8')).packages : {};

const installed = packagesIn('node_modules/.package-lock.json');
const upToDate = Object.entries(packagesIn('package-lock.json')).every(
  ([folder, { version, optional }]) => folder === '' || optional || installed[folder]?.version === version,
);

if (!upToDate) {
  console.log('Installing packages…');
  // No package needs its install script, and Prisma's would download an engine that is never used.
  const command =
    'npm ci --include=dev --ignore-scripts --prefer-offline --no-audit --no-fund --loglevel=error';
  const { status } = spawnSync(command, { shell: true, stdio: 'inherit' });
  process.exitCode = status ?? 1;
}
