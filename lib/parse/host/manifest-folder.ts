import type { Format, Found } from '@/lib/parse/format';
import type { Command } from '@/lib/parse/transcript/command';
import { addFile } from './files';
import { baseName, matching, operandsOf } from './lines';

const FOLDER = '/etc/kubernetes/manifests';
/** A file that grep, md5sum or diff names. The name of a pod stands two spaces deep, that of a container further in. */
const NAMED_FILE =
  /^(?:[\da-f]{32,64} {2}|--- |\+{3} )?(?<file>\/etc\/kubernetes\/manifests\/[\w.~#@+-]{1,200})(?:$|\t|:(?! No such| Is a dir)(?:\d{1,6}:)?(?: {2}name: (?<pod>[\w.-]{1,253})$)?)/;

/** A pod's own file is often moved away and back to restart it, so only the removal of another says something. */
const IS_OWN_FILE = /^(?:etcd|kube-(?:apiserver|controller-manager|scheduler))\.yaml$/;

function readRemoval(command: Command, found: Found): void {
  const operands = operandsOf(command);
  const removed = command.program === 'mv' ? operands.slice(0, -1) : operands;
  for (const path of removed)
    if (path.startsWith(`${FOLDER}/`) && !IS_OWN_FILE.test(baseName(path))) addFile(found, path, false);
}

/** What commands other than ls and cat show of the kubelet's manifest folder. */
export const manifestFolder: Format = {
  name: 'static pod folder',
  read(section, found) {
    const removal = section.command('mv', 'rm');
    if (removal && !section.promptless) readRemoval(removal, found);
    if (!section.command('grep', 'md5sum', 'sha256sum', 'diff')) return;
    for (const { line, groups } of matching(section.lines, NAMED_FILE)) {
      const { file = '', pod } = groups;
      addFile(found, file, true, line);
      if (pod) found.add('manifest', { file, pod }, line);
    }
  },
};
