import { once } from 'node:events';
import { connect, createServer, type NetConnectOpts } from 'node:net';
import { pipeline } from 'node:stream';

/** Passes each connection on, byte for byte. A Unix socket is reached from every network namespace. */
export async function relay(from: NetConnectOpts, to: NetConnectOpts) {
  const server = createServer({ noDelay: true }, (socket) =>
    pipeline(socket, connect({ ...to, noDelay: true }), socket, () => {}),
  );
  await once(server.listen(from), 'listening');
  return server;
}
