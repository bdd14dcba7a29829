import { once } from 'node:events';
import { mkdtemp } from 'node:fs/promises';
import path from 'node:path';
import type { HostsLab } from './hosts-lab';
import { freePorts, LAB_SCRIPT } from './lab';
import { relay } from './relay';
import { startServer } from './server';

export type SwitchServer = Awaited<ReturnType<typeof startSwitchServer>>;

const RELAY_MAIN = path.join(import.meta.dirname, 'relay-main.ts');

/** Joins a port of this machine's loopback to the same port of the switch's. Gives a function that parts them. */
async function relayToSwitch(lab: HostsLab, port: number, socket: string) {
  const inner = lab.spawn('exec', 'switch', process.execPath, '--import=tsx', RELAY_MAIN, socket, `${port}`);
  inner.stderr.pipe(process.stderr);
  await once(inner.stdout, 'data');
  const outer = await relay({ host: '127.0.0.1', port }, { path: socket });
  return () => {
    outer.close();
    inner.kill();
  };
}

/** The built dashboard on the lab's network, with etcd's credentials. Without --host, no host reaches it. */
export async function startSwitchServer(lab: HostsLab, flags: string[]) {
  const folder = await mkdtemp(path.join(lab.dir, 'server-'));
  const port = await freePorts();
  const start = () =>
    startServer({
      launcher: ['bash', LAB_SCRIPT, 'exec', 'switch'],
      env: lab.env,
      args: ['--port', `${port}`, '--data-dir', path.join(folder, 'data'), ...lab.etcdFlags, ...flags],
    });
  let server = await start();
  const closeRelay = await relayToSwitch(lab, port, path.join(folder, 'socket'));
  let earlierOutput = '';
  return {
    url: server.url,
    loginUrl: server.loginUrl,
    dataDir: server.dataDir,
    fetch: server.fetch,
    output: () => earlierOutput + server.output(),
    async restart() {
      await server.stop();
      earlierOutput += server.output();
      server = await start();
    },
    async stop() {
      await server.stop();
      closeRelay();
    },
  };
}
