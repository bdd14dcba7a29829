import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { scratchFolder } from './kubeconfigs';
import { CLI } from './lab';

/** Runs the built command in an empty home folder. Of the test's environment, only PATH is passed on. */
export async function plumbline(args: string[], { env = {}, input = '', cwd = scratchFolder().folder } = {}) {
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd, NODE_ENV: 'production', ...env },
  });
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { code, stdout, stderr };
}
