import type { Place } from './transcript/split';

const HOST_NAME = /^[a-z\d][\w.-]{0,252}$/i;
/** The top of a host's own file system. */
const ROOT_FOLDER = /^(etc|var|run|usr|lib|opt|proc|sys|home|root)$/;
/** What lies below these is named after something other than hosts. */
const NO_HOSTS_BELOW =
  /^(manifests|cluster-resources|cluster-info(-dump)?|host-collectors|namespaces|pods|containers|kube-(system|flannel|public)|kubernetes|kubelet|systemd|sysconfig|cni|pki|(group|host)_vars|inventory|roles|.+\.d)$/i;
/** These sort files, and may hold a folder for each host. */
const SORTING_FOLDER =
  /^(logs?|hosts|nodes|masters|workers|servers|agents|reports?|evidence|files|configs?|conf|dumps?|inputs?|outputs?|out|tmp|data|backups?|before|after|old|new|cluster|k8s|network|flannel|calico|yaml|json|\d{4}-?\d\d-?\d\d.*)$/i;

/** `kubectl cluster-info dump` writes this file into the folder of each namespace. */
const NAMESPACE_MARK = /(?<=\/)replication-controllers\.(?:json|yaml)$/;
const BUNDLE_MARK = /(?<=^|\/)cluster-resources\//;

const foldersWith = (paths: readonly string[], mark: RegExp) =>
  new Set(paths.filter((path) => mark.test(path)).map((path) => path.slice(0, path.search(mark))));

/** Tells, for each of the paths in one folder or archive, which host its subfolder names. */
export function layoutOf(paths: readonly string[]): (path: string) => Place {
  const namespaces = foldersWith(paths, NAMESPACE_MARK);
  const dumps = new Set([...namespaces].map((folder) => folder.replace(/[^/]*\/$/, '')));
  const bundles = foldersWith(paths, BUNDLE_MARK);
  // A bundle's other folders are named after its collectors.
  const isOfDump = (above: string, folder: string) =>
    bundles.has(above) || [namespaces, dumps, bundles].some((known) => known.has(`${above}${folder}/`));

  return (path) => {
    const parts = path.replace(/\.gz$/, '').split('/');
    const folders = parts.slice(0, -1);
    const at = folders.findIndex((folder) => !SORTING_FOLDER.test(folder));
    const folder = folders[at] ?? '';
    const above = folders
      .slice(0, Math.max(at, 0))
      .map((name) => `${name}/`)
      .join('');
    const isHost =
      HOST_NAME.test(folder) &&
      !ROOT_FOLDER.test(folder) &&
      !NO_HOSTS_BELOW.test(folder) &&
      !isOfDump(above, folder);
    const root = ROOT_FOLDER.test(folders[at + Number(isHost)] ?? '') ? at + Number(isHost) : undefined;
    return {
      host: isHost ? folder : undefined,
      path: root === undefined ? parts.join('/') : `/${parts.slice(root).join('/')}`,
    };
  };
}
