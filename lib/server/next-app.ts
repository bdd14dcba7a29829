import { readFileSync } from 'node:fs';
import type { RequestListener, Server } from 'node:http';
import { createRequire } from 'node:module';
import path from 'node:path';
import { z } from 'zod';
import { BUNDLE_FOLDER, PACKAGE_ROOT } from './paths';
import type { Site } from '@/lib/net/site';

/** Set by scripts/build-cli.ts. */
declare const NEXT_IN_DEV_MODE: boolean;

type CreateApp = (options: {
  dev: boolean;
  dir: string;
  hostname: string;
  port: number;
  httpServer: Server;
}) => {
  prepare(): Promise<void>;
  getRequestHandler(): RequestListener;
};

const ServerFiles = z.object({ config: z.looseObject({}) });

/** What the build's own server.js would set. That file is not used, as it takes over the port and signals. */
function standaloneEnv(dir: string) {
  const manifest = readFileSync(path.join(dir, '.next', 'required-server-files.json'), 'utf8');
  const { config } = ServerFiles.parse(JSON.parse(manifest));
  return { NODE_ENV: 'production', __NEXT_PRIVATE_STANDALONE_CONFIG: JSON.stringify(config) };
}

/** Loads the built pages and routes, with the copy of Next that lies beside them. */
export async function loadNextApp(httpServer: Server, { host, port }: Site): Promise<RequestListener> {
  const dev = NEXT_IN_DEV_MODE;
  const dir = dev ? PACKAGE_ROOT : path.join(BUNDLE_FOLDER, 'web');
  Object.assign(
    process.env,
    { NEXT_TELEMETRY_DISABLED: '1' },
    dev ? { NODE_ENV: 'development' } : standaloneEnv(dir),
  );
  const createApp = createRequire(path.join(dir, 'package.json'))('next') as CreateApp;
  const app = createApp({ dev, dir, hostname: host, port, httpServer });
  await app.prepare();
  return app.getRequestHandler();
}
