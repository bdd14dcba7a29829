/** Steps that save a host's files before a fix changes them. */
import { sh } from '@/lib/util/shell';
import type { FixStep } from './fix';

/** In a file's name, so that a step that is run twice does not overwrite what it saved the first time. */
export const NOW = '$(date +%Y%m%d-%H%M%S)';

/** The final dot follows a folder that is a link. */
export const copyFolder = (folder: string): string =>
  `${sh`sudo cp -a ${`${folder}/.`} ${`${folder}-backup-`}`}${NOW}`;

/** Needs neither the API nor etcd, and never overwrites an earlier copy. */
export const saveFolders = (paths: string[], on?: string, where = 'there'): FixStep => ({
  text: `Save the keys, settings and data ${where} in an archive in /root. tar warns of the folders that the host does not have.`,
  on,
  command: sh`sudo tar --ignore-failed-read -czf "$(sudo mktemp /root/saved.XXXXXX.tgz)" ${paths}`,
  backup: true,
});
