import { access, constants, mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import envPaths from 'env-paths';
import { z } from 'zod';
import { causeOf } from '@/lib/server/errors';
import { request } from '@/lib/sources/http';
import { sh } from '@/lib/util/shell';
import { list } from '@/lib/util/words';

/** Where `collect` puts reports. Opening one checks it, so that no host is asked in vain. */
export interface Destination {
  keep(host: string, report: string): Promise<void>;
  /** What to tell the user once reports are there. */
  nextStep: string;
}

export async function openFolder(folder: string): Promise<Destination> {
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await access(folder, constants.W_OK);
  } catch (error) {
    throw new Error(`The folder ${folder} cannot be written: ${causeOf(error)}.`);
  }
  return {
    nextStep: `Next: ${sh`plumbline diagnose ${folder}`}`,
    async keep(host, report) {
      const draft = path.join(folder, host, `.report.${process.pid}`);
      await mkdir(path.dirname(draft), { recursive: true, mode: 0o700 });
      await writeFile(draft, report, { mode: 0o600, flag: 'wx' });
      await rename(draft, path.join(folder, host, 'report.txt'));
    },
  };
}

export interface DashboardOptions {
  url?: string;
  dataDir?: string;
}

const ClusterList = z.object({ clusters: z.array(z.object({ name: z.string() })) });
const Refusal = z.object({ error: z.object({ message: z.string() }) });
const LIMITS = { timeoutMs: 60_000, maxBytes: 2 ** 24 };

function jsonIn<T>(body: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(body));
  } catch {
    return undefined;
  }
}

async function findDashboard({ url, dataDir }: DashboardOptions, env: NodeJS.ProcessEnv) {
  const folder = dataDir ?? envPaths('plumbline', { suffix: '' }).data;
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

export async function openDashboard(
  cluster: string,
  options: DashboardOptions,
  env: NodeJS.ProcessEnv,
): Promise<Destination> {
  const { origin, token } = await findDashboard(options, env);

  async function ask(route: string, report?: string): Promise<string> {
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'text/plain; charset=utf-8' };
    const method = report ? 'POST' : 'GET';
    const { status, body } = await request(origin + route, { ...LIMITS, method, headers, body: report });
    if (status === (report ? 201 : 200)) return body;
    if (status === 401)
      throw new Error(`The dashboard at ${origin} refused the login token. Set PLUMBLINE_TOKEN to its own.`);
    throw new Error(`${origin} answered ${status}. ${jsonIn(body, Refusal)?.error.message ?? ''}`.trim());
  }

  const names = jsonIn(await ask('/api/v1/clusters'), ClusterList)?.clusters.map(({ name }) => name);
  if (!names) throw new Error(`${origin} is not a Plumbline dashboard.`);
  if (!names.includes(cluster))
    throw new Error(`The dashboard has no cluster named "${cluster}". It has ${list(names, 10) || 'none'}.`);
  return {
    nextStep: `See ${cluster} at ${origin}.`,
    async keep(_host, report) {
      await ask(`/api/v1/clusters/${encodeURIComponent(cluster)}/evidence`, report);
    },
  };
}
