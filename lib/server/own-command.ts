import path from 'node:path';
import which from 'which';
import { BUNDLE_FOLDER } from './paths';
import { sh } from '@/lib/util/shell';

/** What starts Plumbline in the operator's shell. A checkout puts no `plumbline` on the PATH. */
export function ownCommand(searchPath: string): string {
  // npm and npx add these folders for their own child alone.
  const lasting = searchPath.split(path.delimiter).filter((folder) => path.basename(folder) !== '.bin');
  return which.sync('plumbline', { path: lasting.join(path.delimiter), nothrow: true })
    ? 'plumbline'
    : sh`node ${path.join(BUNDLE_FOLDER, 'cli.js')}`;
}
