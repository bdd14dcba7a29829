import type { Format } from '@/lib/parse/format';
import { checkToml, tomlEntries, type ConfigEntry } from './config-entries';
import { hasLine } from './lines';
import { addSettings, flagValue, type Entry } from './settings';
import { filesIn } from './shown-files';

interface Runtime {
  area: 'containerd' | 'crio';
  title: string;
  /** Lines that no other TOML file has. */
  telling: RegExp;
  /** Each key's setting, and the table that it must be in if one is shown. */
  keys: Map<string, [name: string, table?: RegExp]>;
}

const CONTAINERD: Runtime = {
  area: 'containerd',
  title: 'containerd config',
  telling: /^(?:\[plugins\.["']?(?:io\.containerd|cri)|(?:SystemdCgroup|disabled_plugins|sandbox_image)\s*=)/,
  keys: new Map([
    ['SystemdCgroup', ['cgroup-driver', /\brunc\b/]],
    ['disabled_plugins', ['disabled-plugins']],
    ['bin_dir', ['cni-bin-dir']],
    ['bin_dirs', ['cni-bin-dir']],
    ['conf_dir', ['cni-conf-dir']],
    ['sandbox_image', ['sandbox-image']],
    ['sandbox', ['sandbox-image', /pinned_images/]],
  ]),
};

const CRIO: Runtime = {
  area: 'crio',
  title: 'CRI-O config',
  telling: /^(?:\[crio[.\]]|cgroup_manager\s*=)/,
  keys: new Map([
    ['cgroup_manager', ['cgroup-driver']],
    ['plugin_dirs', ['cni-bin-dir']],
    ['network_dir', ['cni-conf-dir']],
    ['pause_image', ['sandbox-image']],
  ]),
};

function settingOf(
  { keys }: Runtime,
  { key, value, line, table }: ConfigEntry,
  isFiltered: boolean,
): Entry[] {
  const [name, ownTable] = keys.get(key) ?? [];
  const text = flagValue(value);
  // After grep, the last table shown need not be the key's own.
  const isElsewhere =
    ownTable && table && !ownTable.test(table) && (!isFiltered || table.endsWith('options'));
  if (!name || text === undefined || isElsewhere || (text === '' && key !== 'disabled_plugins')) return [];
  const driver = value === true ? 'systemd' : 'cgroupfs';
  return [{ name, value: key === 'SystemdCgroup' ? driver : text, line }];
}

const formatOf = (runtime: Runtime): Format => ({
  name: runtime.title,
  read(section, found) {
    for (const { path: file, lines } of filesIn(section, found)) {
      const isNamed =
        file?.includes(runtime.area) &&
        /\.(?:toml|conf)$/.test(file) &&
        !/\.service|modules-load|sysctl/.test(file);
      if (!isNamed && !hasLine(lines, runtime.telling)) continue;
      const entries = tomlEntries(lines, (key) => runtime.keys.has(key));
      const settings = entries.flatMap((entry) => settingOf(runtime, entry, section.filtered));
      addSettings(found, runtime.area, settings, { running: false, file });
      if (file && !section.filtered) checkToml(found, `the ${runtime.title}`, lines);
      else for (const { line } of entries) found.use(line);
    }
  },
});

export const containerdConfig = formatOf(CONTAINERD);
export const crioConfig = formatOf(CRIO);
