// npm runs this to pack, to install from git, and after any install in a checkout, which needs no build.
import { spawnSync } from 'node:child_process';

const { npm_command: command, INIT_CWD: typedIn } = process.env;
const isInstallHere = command !== 'pack' && command !== 'publish' && typedIn === process.cwd();

if (!isInstallHere) {
  const build = 'node scripts/install.js && tsx scripts/build.ts --if-changed';
  process.exitCode = spawnSync(build, { shell: true, stdio: ['ignore', 2, 2] }).status ?? 1;
}
