import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import envPaths from 'env-paths';
import { causeOf } from './errors';

export function inDataDir<T>(folder: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new Error(
      `The data folder ${folder} cannot be used: ${causeOf(error)}. Choose another with --data-dir.`,
    );
  }
}

export const dataDirOf = (chosen: string | undefined): string =>
  path.resolve(chosen ?? envPaths('plumbline', { suffix: '' }).data);

export const databaseIn = (dataDir: string): string => path.join(dataDir, 'plumbline.db');

/** Gives its absolute path. A folder that exists keeps its permissions: the files in it are private anyway. */
export function prepareDataDir(chosen: string | undefined): string {
  const folder = dataDirOf(chosen);
  inDataDir(folder, () => mkdirSync(folder, { recursive: true, mode: 0o700 }));
  return folder;
}

function storedToken(dataDir: string): string {
  const file = path.join(dataDir, 'token');
  const stored = existsSync(file) && readFileSync(file, 'utf8').trim();
  if (stored) return stored;
  const token = randomBytes(24).toString('hex');
  writeFileSync(file, `${token}\n`, { mode: 0o600 });
  return token;
}

export function loginToken(dataDir: string, env: NodeJS.ProcessEnv): string {
  const chosen = env.PLUMBLINE_TOKEN?.trim();
  if (!chosen) return inDataDir(dataDir, () => storedToken(dataDir));
  if (/[^ -~]/.test(chosen))
    throw new Error('PLUMBLINE_TOKEN must be printable ASCII, to fit in an HTTP header.');
  return chosen;
}

/** Tells `plumbline collect --into` where this data folder's dashboard answers. */
export function recordUrl(dataDir: string, url: string): void {
  inDataDir(dataDir, () => writeFileSync(path.join(dataDir, 'url'), `${url}\n`, { mode: 0o600 }));
}
