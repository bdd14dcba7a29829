/** The plugins that a host's runtime needs and does not find. */
import { quoteEvent, quoteHost, type Quote } from '@/lib/topology/quote';
import type { Known } from '@/lib/evidence/known';
import { cniProfile } from '@/lib/knowledge/cnis';
import type { FixStep } from '@/lib/knowledge/fix';
import { INSTALLERS } from '@/lib/knowledge/installers';
import { cniOfName, configsOn, runtimeSetting } from '@/lib/topology/cni/configs';
import { absentCnis } from '@/lib/topology/cni/deployment';
import { exists, filesIn } from '@/lib/topology/host';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, isNonEmpty, isPresent, unique, type NonEmpty } from '@/lib/util/collections';
import { memoise } from '@/lib/util/memoise';
import { sh } from '@/lib/util/shell';
import { list } from '@/lib/util/words';
import { sandboxFailures, type Failure } from '@/lib/topology/cni/failures';

export const USUAL_FOLDER = '/opt/cni/bin';
const PLUGIN_FOLDER = /\/(bin|(lib|libexec|data)\/cni)$/;
/** The CNIs whose plugins an installer has within it. The reference plugins are of none. */
const BUNDLED = new Set([undefined, ...INSTALLERS.flatMap(({ cni }) => (cni?.builtIn ? cni.name : []))]);

export interface Unfound {
  name: string;
  machine: Machine;
  plugins: string[];
  /** Where the runtime looks. */
  folders: string[];
  /** Another folder that has them, or where they were most likely put. */
  elsewhere: string | undefined;
  /** The evidence shows where they are, or that they are not in the usual folder. */
  certain: boolean;
  quotes: Quote[];
}

const foldersIn = (text: string) =>
  text.split(/[\s,:]+/).flatMap((folder) => folder.replace(/\/+$/, '') || []);

function copyOf(plugin: string, host: string, { facts }: Topology) {
  return facts
    .host(host)
    .on('file')
    .flatMap(({ path, exists: isThere, origin }) => {
      const folder = path.slice(0, -plugin.length - 1);
      const isCopy =
        isThere && path.endsWith(`/${plugin}`) && PLUGIN_FOLDER.test(folder) && folder !== '/var/lib/cni';
      return isCopy ? { folder, quote: quoteHost(origin, path, folder) } : [];
    })[0];
}

function locate(machine: Machine, plugins: NonEmpty<string>, folders: string[], topology: Topology) {
  const { name } = machine;
  const copy = plugins.map((plugin) => copyOf(plugin, name, topology)).find(Boolean);
  const common = { name, machine, plugins, folders };
  if (copy) return { ...common, elsewhere: copy.folder, certain: true, quotes: [copy.quote] };
  const usual = exists(machine.facts, `${USUAL_FOLDER}/${plugins[0]}`);
  // k3s brings flannel and the reference plugins, in a folder of its own.
  const isBundled =
    folders.some((folder) => folder.includes('/rancher/')) && BUNDLED.has(cniOfName(plugins[0]));
  const certain = folders.includes(USUAL_FOLDER) || usual?.is === false || isBundled;
  return { ...common, elsewhere: certain ? undefined : USUAL_FOLDER, certain, quotes: [] };
}

function fromLog(failures: NonEmpty<Failure>, topology: Topology): Unfound[] {
  const [{ machine, name, event }] = failures;
  const folders = foldersIn(event.values?.folders ?? '');
  const isInstalled = (plugin: string) =>
    folders.some((folder) => exists(topology.facts.host(name), `${folder}/${plugin}`)?.is);
  const open = failures.filter(({ event: { subject = '' } }) => !isInstalled(subject));
  const plugins = unique(open.flatMap(({ event: { subject } }) => subject ?? []));
  if (!isNonEmpty(plugins)) return [];
  const found = locate(machine, plugins, folders, topology);
  return [{ ...found, quotes: [...open.map((failure) => quoteEvent(failure.event)), ...found.quotes] }];
}

function pluginsCalledBy({ plugins, ipam }: Pick<Known<'cniConfig'>, 'plugins' | 'ipam'>): string[] {
  const delegates = plugins.flatMap((plugin) => cniProfile(cniOfName(plugin)).delegates ?? []);
  return unique([...plugins, ipam, ...delegates].filter(isPresent));
}

function neededOn({ facts }: Machine): string[] {
  const [first] = configsOn(facts);
  const content = first ? first.content : facts.on('cniConfig')[0];
  const own = cniProfile(first?.cni).plugin;
  return pluginsCalledBy(content ?? { plugins: own ? [own] : [] });
}

function fromFiles(machine: Machine, topology: Topology, isWanted: (plugin: string) => boolean): Unfound[] {
  const { install } = topology;
  const setting = runtimeSetting(machine.facts, 'cni-bin-dir');
  const configs = configsOn(machine.facts)[0]?.folder;
  const { paths } =
    INSTALLERS.find(({ paths }) => configs && paths.cniConfigs === configs) ?? install.profile;
  // Such an installer's runtime does not read the usual folder, or the usual config.
  if (paths.cniPlugins && !setting?.file?.startsWith(paths.data ?? paths.cniPlugins)) return [];
  const folders = setting ? foldersIn(setting.value) : [USUAL_FOLDER];
  const listings = folders.flatMap((folder) => {
    const listing = filesIn(machine.facts, folder);
    return listing ? { folder, ...listing } : [];
  });
  const plugins = neededOn(machine).filter(
    (plugin) => isWanted(plugin) && listings.every(({ names }) => !names.includes(plugin)),
  );
  if (listings.length < folders.length || !isNonEmpty(plugins)) return [];
  const found = locate(machine, plugins, folders, topology);
  // A distribution builds its own folder into its runtime, so without a setting either may be the one in use.
  if (!setting && found.elsewhere) return [];
  const quotes = [
    ...(setting
      ? [quoteHost(setting.origin, `${setting.area} looks for plugins in ${setting.value}`, setting.value)]
      : []),
    ...listings.map(({ folder, names, origin }) =>
      quoteHost(origin, `${folder}: ${list(names, 30) || 'nothing'}`),
    ),
  ];
  return [{ ...found, quotes: [...quotes, ...found.quotes] }];
}

/** Machines with the same fault stand together. */
export const unfoundPlugins = memoise((topology: Topology): NonEmpty<Unfound>[] => {
  const isAbsent = absentCnis(topology);
  // The plugin of a CNI that was removed is rightly gone: its config is the fault.
  const isWanted = (plugin = '') => {
    const cni = cniOfName(plugin);
    return !cni || cni === 'multus' || !isAbsent(cni);
  };
  const failures = sandboxFailures(topology, (type) => type === 'cni-plugin-not-found');
  const logged = groupBy(failures, ({ machine, event }) => (isWanted(event.subject) ? machine : undefined));
  const unfound = topology.machines.all.flatMap((machine) => {
    const own = logged.get(machine);
    const said = own ? fromLog(own, topology) : [];
    return said.length > 0 || !machine.host ? said : fromFiles(machine, topology, isWanted);
  });
  return [...groupBy(unfound, ({ folders, elsewhere }) => `${folders.join()} ${elsewhere}`).values()];
});

export const hasPluginEvidence = ({ machines }: Topology): boolean =>
  machines.all.some(({ facts }) => filesIn(facts, USUAL_FOLDER));

export const pluginsOf = (group: Unfound[]): string[] => unique(group.flatMap(({ plugins }) => plugins));

export const findPlugins = ({ name, folders }: Unfound, text: string): FixStep => ({
  text,
  on: name,
  command: sh`sudo ls ${unique([...folders, USUAL_FOLDER])}`,
});
