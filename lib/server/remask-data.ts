import { databaseIn } from './data-dir';
import { causeOf } from './errors';
import { log } from './log';
import { remask } from '@/lib/store/remask';

/** Needs the data folder's lock and a migrated database. Without this, a link could show what is now masked. */
export function remaskData(dataDir: string): void {
  const file = databaseIn(dataDir);
  try {
    remask(file, (message) => log.warn(message));
  } catch (error) {
    throw new Error(
      `The secrets in ${file} could not be masked again: ${causeOf(error)}. The next start goes on from there.`,
    );
  }
}
