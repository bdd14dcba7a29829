import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { dataDirOf } from '@/lib/server/data-dir';
import { request } from '@/lib/sources/http';
import { list } from '@/lib/util/words';

export interface DashboardOptions {
  url?: string;
  dataDir?: string;
}

/** One cluster of the running dashboard. Routes are those below /api/v1. */
export interface Dashboard {
  origin: string;
  cluster: string;
  get(route: string): Promise<string>;
  post(route: string, body?: string): Promise<string>;
}

const ClusterList = z.object({
  clusters: z.array(z.object({ name: z.string(), current: z.boolean().optional() })),
});
const Refusal = z.object({ error: z.object({ message: z.string() }) });
const LIMITS = { timeoutMs: 60_000, maxBytes: 2 ** 24 };

export function jsonIn<T>(body: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(body));
  } catch {
    return undefined;
  }
}

async function findDashboard({ url, dataDir }: DashboardOptions, env: NodeJS.ProcessEnv) {
  const folder = dataDirOf(dataDir);
  const stored = (name: string) =>
    readFile(path.join(folder, name), 'utf8').then(
      (text) => text.trim(),
      () => '',
    );
  const origin = url ?? (await stored('url'));
  if (!origin)
    throw new Error(
      `No dashboard has run with the data folder ${folder}. Start "plumbline serve", or give --data-dir or --url.`,
    );
  // The folder's token is for the folder's own dashboard, and is sent to no other.
  const token = env.PLUMBLINE_TOKEN?.trim() || (origin === (await stored('url')) && (await stored('token')));
  if (!token) throw new Error(`Set PLUMBLINE_TOKEN to the login token of the dashboard at ${origin}.`);
  return { origin, token };
}

/** Without a name, the cluster is the one that the dashboard opens on. */
export async function connectDashboard(
  name: string | undefined,
  options: DashboardOptions,
  env: NodeJS.ProcessEnv,
): Promise<Dashboard> {
  const { origin, token } = await findDashboard(options, env);

  async function ask(method: 'GET' | 'POST', route: string, sent?: string): Promise<string> {
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'text/plain; charset=utf-8' };
    const url = `${origin}/api/v1${route}`;
    const { status, body } = await request(url, { ...LIMITS, method, headers, body: sent });
    if (status === (method === 'POST' ? 201 : 200)) return body;
    if (status === 401)
      throw new Error(`The dashboard at ${origin} refused the login token. Set PLUMBLINE_TOKEN to its own.`);
    throw new Error(`${origin} answered ${status}. ${jsonIn(body, Refusal)?.error.message ?? ''}`.trim());
  }

  const clusters = jsonIn(await ask('GET', '/clusters'), ClusterList)?.clusters;
  if (!clusters) throw new Error(`${origin} is not a Plumbline dashboard.`);
  const names = clusters.map((cluster) => cluster.name);
  const cluster = name ?? clusters.find(({ current }) => current)?.name;
  if (cluster === undefined || !names.includes(cluster)) {
    const wanted = name === undefined ? 'current cluster' : `cluster named "${name}"`;
    throw new Error(`The dashboard has no ${wanted}. It has ${list(names, 10) || 'none'}.`);
  }
  return {
    origin,
    cluster,
    get: (route) => ask('GET', route),
    post: (route, body) => ask('POST', route, body),
  };
}
