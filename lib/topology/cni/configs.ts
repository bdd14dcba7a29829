import type { Origin } from '@/lib/evidence/evidence';
import { oncePerHost, type HostFacts } from '@/lib/evidence/host-facts';
import type { Known } from '@/lib/evidence/known';
import { cniNamedIn } from '@/lib/knowledge/cnis/names';
import { settingOn } from '@/lib/topology/host';

export const CONFIG_FOLDER = '/etc/cni/net.d';
export const IS_CONFIG = /\.(conf|conflist|json)$/;

/** By a config's file name, or a plugin's. Multus only calls other CNIs' configs. */
export const cniOfName = (name = ''): string | undefined =>
  /multus|istio-cni/.test(name) ? 'multus' : cniNamedIn(name);

/** A file that the runtime can take the pod network from. */
export interface ConfigFile {
  file: string;
  folder: string;
  /** Absent for one that only calls reference plugins, as a runtime's sample does. */
  cni: string | undefined;
  /** Absent when only its name was seen. */
  content: Known<'cniConfig'> | undefined;
  origin: Origin;
}

/** What a host's runtime was told about CNI folders. Under dockershim, the kubelet was. */
export function runtimeSetting(facts: HostFacts, name: 'cni-bin-dir' | 'cni-conf-dir') {
  const areas = ['containerd', 'crio', 'cri-dockerd', 'kubelet'] as const;
  return areas.map((area) => settingOn(facts, area, name)).find(Boolean);
}

function folderInUse(facts: HostFacts): string {
  const set = runtimeSetting(facts, 'cni-conf-dir')?.value.replace(/\/$/, '');
  const rancher = facts
    .on('file')
    .find(({ path, exists }) => exists && path.includes(`/agent${CONFIG_FOLDER}/`));
  return set ?? rancher?.path.replace(/\/[^/]+$/, '') ?? CONFIG_FOLDER;
}

/** The configs that a host is seen to have, in the order in which its runtime tries them. */
export const configsOn = oncePerHost((facts: HostFacts): ConfigFile[] => {
  const folder = folderInUse(facts);
  const configs = facts.on('file').flatMap(({ path, exists, origin }): ConfigFile[] => {
    const file = path.slice(folder.length + 1);
    if (!exists || !path.startsWith(`${folder}/`) || file.includes('/') || !IS_CONFIG.test(file)) return [];
    const content = facts.on('cniConfig').find((config) => config.file === file);
    return [{ file, folder, cni: cniOfName(file) ?? cniOfName(content?.plugins[0]), content, origin }];
  });
  return configs.sort((a, b) => (a.file < b.file ? -1 : 1));
});
