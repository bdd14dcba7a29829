import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import envPaths from 'env-paths';
import { causeOf } from './errors';
import { writeWhole } from '@/lib/sources/whole-file';
import { Revocations } from '@/lib/store/revocations';

/** A session's cookie lets its holder test guesses at the token, as fast as they like. */
const SHORTEST_TOKEN = 16;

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

const textIn = (file: string): string => (existsSync(file) ? readFileSync(file, 'utf8').trim() : '');

function storedToken(file: string): string {
  if (!textIn(file)) writeWhole(file, `${randomBytes(24).toString('hex')}\n`);
  return textIn(file);
}

export function loginToken(dataDir: string, env: NodeJS.ProcessEnv): string {
  const [chosen, file] = [env.PLUMBLINE_TOKEN?.trim(), path.join(dataDir, 'token')];
  const token = chosen || inDataDir(dataDir, () => storedToken(file));
  const name = chosen ? 'PLUMBLINE_TOKEN' : `The login token in ${file}`;
  if (/[^ -~]/.test(token)) throw new Error(`${name} must be printable ASCII, to fit in an HTTP header.`);
  if (token.length >= SHORTEST_TOKEN) return token;
  throw new Error(
    `${name} is short enough to be guessed. Give it at least ${SHORTEST_TOKEN} characters, such as those of "openssl rand -hex 24", or remove it to have one made.`,
  );
}

export const endedSessions = (dataDir: string): Revocations =>
  inDataDir(dataDir, () => new Revocations(path.join(dataDir, 'ended-sessions')));

/** Tells `plumbline collect --into` where this data folder's dashboard answers. */
export function recordUrl(dataDir: string, url: string): void {
  const file = path.join(dataDir, 'url');
  if (textIn(file) === url) return;
  // Should the new one find no room, the old one must not send the token to whatever answers there now.
  rmSync(file, { force: true });
  writeWhole(file, `${url}\n`);
}
