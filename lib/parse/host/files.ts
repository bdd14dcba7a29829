import { NO_SUCH_FILE } from '@/lib/knowledge/languages';
import type { Format, Found } from '@/lib/parse/format';
import type { Line } from '@/lib/parse/transcript/section';
import { hasLine, matching } from './lines';
import { pathOf } from './shown-files';

const WATCHED =
  /^\/(?:etc|opt|run|srv|var\/lib|usr\/lib(?:exec)?|etc\/(?:ssl|sysconfig|default))\/(?:kubernetes|kubelet|cni|flanneld?|kube-flannel|calico|etcd|rancher|containerd|docker|crio|cri-dockerd)(?:[/.]|$)/;
/** Each language puts its own words and quotes around the path. */
const MISSING = new RegExp(
  String.raw`^(?:[\w/-]+ ?[:：] ?){1,2}[^/:]{0,60}(?<path>/[^\s'’":：«»“”「」]+)[^/:]{0,60}[:：] ?${NO_SUCH_FILE}$`,
);
const REFUSAL =
  /^(?:[\w/-]+: ){1,2}.{0,300}(?:No such file|Permission denied|not found|Is a directory)|^\[sudo\] |^sudo: /;

/** One spelling for each path. /var/run is a link to /run. */
export const normalPath = (path: string): string =>
  path
    .replace(/\/+/g, '/')
    .replace(/^\/var\/run\//, '/run/')
    .replace(/(?<=.)\/$/, '');

/** Only the folders of cluster programs: other paths are the user's own business. */
export const isWatched = (path: string): boolean => WATCHED.test(path) && !/[*?${[]/.test(path);

export function addFile(found: Found, path: string, exists: boolean, at?: Line): void {
  if (isWatched(normalPath(path))) found.add('file', { path: normalPath(path), exists }, at);
  else if (at) found.use(at);
}

export const missingPathsIn = (lines: Line[]): { path: string; line: Line }[] =>
  matching(lines, MISSING).map(({ line, groups }) => ({ path: normalPath(groups.path ?? ''), line }));

/** A file that a command showed exists, and one that a command could not find does not. */
export const filePresence: Format = {
  name: 'file',
  read(section, found) {
    for (const { path, line } of missingPathsIn(found.unread)) addFile(found, path, false, line);
    const path = pathOf(section);
    if (!path || section.commands.length !== 1 || !isWatched(normalPath(path))) return;
    // Under a command with no prompt may stand the next sentence of a guide.
    const isShown = section.promptless ? found.reports > 0 : section.raw.trim() !== '';
    const isEditor = section.command('vi', 'vim', 'nano') !== undefined;
    const hasFailed =
      hasLine(section.lines, REFUSAL) || section.lines.some((line) => section.isComplaint(line));
    if (isShown && !isEditor && !hasFailed) addFile(found, path, true);
  },
};
