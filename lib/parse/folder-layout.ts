import { groupBy, unique } from '@/lib/util/collections';
import type { Place } from './transcript/split';

const HOST_NAME = /^[a-z\d][\w.-]{0,252}$/i;
/** The top of a host's own file system. */
const ROOT_FOLDER = /^(etc|var|run|usr|lib|opt|proc|sys|home|root)$/;
/** Where that begins, however deep it lies on a path. */
const DEEP_ROOT = /(?<=^|\/)(?:etc|run|proc|sys|usr|var\/(?:lib|log|run|snap)|opt\/cni|lib\/systemd)\//;
/** What lies below these is named after something other than hosts. */
const NO_HOSTS_BELOW =
  /^(manifests|cluster-info(-dump)?|namespaces|pods|containers|kube-(system|flannel|public)|kubernetes|kubelet|systemd|sysconfig|cni|pki|(group|host)_vars|inventory|roles|.+\.d)$/i;
/** These sort files, and may hold a folder for each host. */
const SORTING_FOLDER =
  /^(logs?|hosts|nodes|masters|workers|servers|agents|reports?|evidence|files|configs?|conf|dumps?|inputs?|outputs?|out|tmp|data|backups?|before|after|old|new|cluster|k8s|network|flannel|calico|yaml|json|\d{4}|\d{4}-?\d\d-?\d\d.*)$/i;

const parentOf = (folder: string) => folder.replace(/[^/]*\/$/, '');
const prefixOf = (folders: string[], length: number) => `${folders.slice(0, length).join('/')}/`;

/** Folders that each hold a file system, side by side or as all that there is, are hosts. */
function fileSystemsIn(paths: readonly string[]): Set<string> {
  const tops = unique(
    paths.map((path) => path.slice(0, Math.max(0, path.search(DEEP_ROOT)))).filter(Boolean),
  );
  const [first = ''] = tops;
  if (paths.every((path) => path.startsWith(first))) return new Set([first]);
  return new Set([...groupBy(tops, parentOf).values()].filter(({ length }) => length > 1).flat());
}

/**
 * Tells, for each of the paths in one folder or archive, which of its folders most likely names a host. The topology
 * has the last word, since it knows the machines.
 */
export function layoutOf(paths: readonly string[]): (path: string) => Place {
  const fileSystems = fileSystemsIn(paths);
  return (given) => {
    const path = given.replace(/\.gz$/, '');
    const folders = path.split('/').slice(0, -1);
    const top = folders.findIndex(
      (folder, at) => !SORTING_FOLDER.test(folder) && fileSystems.has(prefixOf(folders, at + 1)),
    );
    const at = top >= 0 ? top : folders.findIndex((folder) => !SORTING_FOLDER.test(folder));
    const folder = folders[at] ?? '';
    const isHost = HOST_NAME.test(folder) && !ROOT_FOLDER.test(folder) && !NO_HOSTS_BELOW.test(folder);
    const below = at + Number(isHost);
    const root = DEEP_ROOT.exec(path)?.index;
    const inRoot = ROOT_FOLDER.test(folders[below] ?? '')
      ? path.split('/').slice(below).join('/')
      : undefined;
    const absolute = root === undefined ? inRoot : path.slice(root);
    return {
      host: isHost ? folder : undefined,
      folders: root === undefined ? folders : path.slice(0, root).split('/').slice(0, -1),
      path: absolute === undefined ? path : `/${absolute}`,
    };
  };
}
