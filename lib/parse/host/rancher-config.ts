import { RANCHER_CONFIG } from '@/lib/evidence/facts/host-joining';
import type { Format } from '@/lib/parse/format';
import { checkYaml, yamlEntries } from './config-entries';
import { hasLine, isFromCluster } from './lines';
import { SETTINGS } from './programs';
import { readRancherCommands } from './rancher-commands';
import { addSettings, flagValue } from './settings';
import { filesIn, type ShownFile } from './shown-files';

const CONFIG_PATH = /rancher\/(?:k3s|rke2)\/config\.yaml/;
const TELLING =
  /^(?:cluster-cidr|service-cidr|disable-network-policy|secrets-encryption|tls-san|cluster-init|flannel-(?:backend|iface)|write-kubeconfig-mode|node-external-ip|kubelet-arg):(?: \S+)?$/;
const KEYS = new Set([...SETTINGS.k3s.values, ...SETTINGS.k3s.booleans, 'kubelet-arg']);

function isConfig({ path = '', lines }: ShownFile): boolean {
  if (CONFIG_PATH.test(path)) return true;
  // Other programs' configs have such keys too, and name their API.
  if (hasLine(lines, TELLING)) return !hasLine(lines, /^apiVersion: \S+\/v\d/);
  // A kubeconfig has a server and a token too, but indents them.
  return (
    [/^server: ["']?https:/, /^token: /].every((key) => lines.some(({ text }) => key.test(text))) &&
    !hasLine(lines, /^clusters:/)
  );
}

/** The two have the same file. Only RKE2 has a choice of CNI, and joins through port 9345. */
const isRke2 = ({ path = '', lines }: ShownFile) =>
  path.includes('rke2') || (!path.includes('k3s') && hasLine(lines, /^(?:cni:|server: \S+:9345\b)/));

export const rancherConfig: Format = {
  name: 'k3s or RKE2 config',
  read(section, found) {
    if (isFromCluster(section)) return;
    readRancherCommands(section, found);
    for (const file of filesIn(section, found).filter(isConfig)) {
      const entries = yamlEntries(file.lines, (key) => KEYS.has(key)).flatMap(
        ({ key: name, value, line }) => {
          const values: unknown[] = name === 'kubelet-arg' ? [value].flat() : [value];
          return values.flatMap((item) => flagValue(item) ?? []).map((text) => ({ name, value: text, line }));
        },
      );
      const area = isRke2(file) ? 'rke2' : 'k3s';
      addSettings(found, area, entries, { running: false, file: file.path });
      if (entries.length === 0 || section.filtered) continue;
      if (file.path) checkYaml(found, `the config of ${area}`, file.lines);
      found.whole('setting', RANCHER_CONFIG);
    }
  },
};
