import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { CLI, freePorts } from './lab';

export type TestServer = Awaited<ReturnType<typeof startServer>>;

interface ServerOptions {
  /** Flags for `serve`. A --port or --data-dir among them replaces the temporary one. */
  args?: string[];
  /** Of the test's own environment, only PATH is passed on. */
  env?: Record<string, string>;
  /** A command that runs the rest of its arguments in its own place, such as on another network. */
  launcher?: string[];
  /** Node and the command's file, in place of this Node and the build. */
  program?: string[];
  /** Gives no --data-dir. */
  usualDataDir?: boolean;
}

/** Runs the built `plumbline serve` in an empty home folder, without waiting for it to answer. */
export async function spawnServer(options: ServerOptions = {}) {
  const { args = [], env = {}, launcher = [], program: plumbline = [process.execPath, CLI] } = options;
  const home = await mkdtemp(path.join(tmpdir(), 'plumbline-server-'));
  const dataDir = options.usualDataDir ? [] : ['--data-dir', path.join(home, 'data')];
  const flags = ['--port', String(await freePorts()), ...dataDir, ...args];
  const flag = (name: string) => flags[flags.lastIndexOf(name) + 1];
  const [program, ...command] = [...launcher, ...plumbline, 'serve', ...flags];
  const child = spawn(program, command, {
    cwd: home,
    env: { PATH: process.env.PATH, HOME: home, NODE_ENV: 'production', ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  /** The exit code, or null if a signal killed it. */
  const exited: Promise<number | null> = once(child, 'close').then(async ([code]) => {
    await rm(home, { recursive: true, force: true });
    return code;
  });
  return {
    url: `http://127.0.0.1:${flag('--port')}`,
    dataDir: path.resolve(home, options.usualDataDir ? '.local/share/plumbline' : flag('--data-dir')),
    child,
    exited,
    output: () => output,
    stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      return exited;
    },
  };
}

/** The built dashboard on a free loopback port, ready to answer. */
export async function startServer(options: ServerOptions = {}) {
  const server = await spawnServer(options);
  const loginUrl = await new Promise<string>((resolve, reject) => {
    server.child.stdout.on('data', () => {
      const link = /(http\S+token=\S+)\n/.exec(server.output())?.[1];
      if (link) resolve(link);
    });
    server.exited.then((code) => reject(new Error(`serve exited with ${code}:\n${server.output()}`)), reject);
  });
  const token = new URL(loginUrl).searchParams.get('token') ?? '';
  return {
    ...server,
    token,
    loginUrl,
    fetch(route: string, init: RequestInit = {}) {
      const headers = new Headers(init.headers);
      headers.set('Authorization', `Bearer ${token}`);
      return fetch(server.url + route, { ...init, headers });
    },
  };
}
