import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import type { AddressInfo, Server, Socket } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import type { ApiLab } from './api-lab';

/** A folder that lasts until the end of the test. */
export function scratchFolder() {
  const folder = mkdtempSync(path.join(tmpdir(), 'plumbline-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return {
    folder,
    write(name: string, content: string | Uint8Array, mode = 0o600) {
      const file = path.join(folder, name);
      writeFileSync(file, content, { mode });
      return file;
    },
  };
}

export const kubeconfigText = (cluster: object, user: object, name = 'test') =>
  stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster }],
    users: [{ name, user }],
  });

export function targetFor(cluster: object, user: object, scratch = scratchFolder()) {
  return { kubeconfigFiles: [scratch.write('config', kubeconfigText(cluster, user))], context: 'test' };
}

export const labCluster = (lab: ApiLab) => ({
  server: lab.server,
  'certificate-authority': lab.file('ca.crt'),
});

export const labAdmin = (lab: ApiLab) => ({
  'client-certificate': lab.file('admin.crt'),
  'client-key': lab.file('admin.key'),
});

/** Listens on a loopback port until the end of the test, and gives "127.0.0.1:port". */
export async function listenForTest(server: Server) {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  onTestFinished(() => {
    server.close();
    sockets.forEach((socket) => socket.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}
