import { machineCheck, type Group, type OnMachine, type Words } from '@/lib/checks/machine-check';
import { showPods } from '@/lib/fixes/nodes';
import { restartRuntime } from '@/lib/fixes/runtime';
import { onEach } from '@/lib/fixes/services';
import type { FixStep } from '@/lib/knowledge/fix';
import { runtimeSetting } from '@/lib/topology/cni/configs';
import { pluginsOf, unfoundPluginsOn, USUAL_FOLDER, type Unfound } from '@/lib/topology/cni/plugins';
import { filesIn } from '@/lib/topology/host';
import { unique } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { agree, list, who } from '@/lib/util/words';

function align(unfound: OnMachine<Unfound>): FixStep[] {
  const { name: on, machine, plugins, folders, elsewhere = USUAL_FOLDER } = unfound;
  const [folder = ''] = folders;
  const setting = runtimeSetting(machine.facts, 'cni-bin-dir');
  const runtime = setting?.area ?? (machine.node?.runtime?.startsWith('cri-o') ? 'crio' : 'containerd');
  // k3s writes its containerd config anew at every start, and the usual folder may hold other plugins.
  if (folder.includes('/rancher/') || elsewhere !== USUAL_FOLDER) {
    const paths = plugins.map((plugin) => `${elsewhere}/${plugin}`);
    return [
      {
        text: `Link them into ${folder}.`,
        on,
        command: sh`sudo mkdir -p ${folder} && sudo ln -s ${paths} ${folder}/`,
      },
    ];
  }
  const changes: Record<string, string> = {
    containerd: `Set bin_dir = "${elsewhere}" (from containerd 2.1, add it to bin_dirs) in the cni table of ${setting?.file ?? '/etc/containerd/config.toml'}`,
    crio: `Add "${elsewhere}" to plugin_dirs in the crio.network table of ${setting?.file ?? '/etc/crio/crio.conf'}`,
  };
  const change = changes[runtime] ?? `Start ${runtime} with --cni-bin-dir=${elsewhere}`;
  return [
    {
      text: `Copy over any plugin that only ${folder} has.`,
      on,
      command: sh`sudo cp -rn ${`${folder}/.`} ${elsewhere}`,
    },
    { text: `${change}, and restart it.`, on, command: restartRuntime(runtime) },
  ];
}

function describe(group: Group<Unfound>): Words {
  const [{ name, machine, folders, likely, elsewhere = USUAL_FOLDER }] = group;
  const plugins = pluginsOf(group);
  const place = `${agree(plugins, 'is', 'are')} ${likely ? 'normally put in' : 'in'}`;
  return {
    title: `The runtime on ${who(group)} looks for CNI plugins in ${list(folders)}, but ${list(plugins)} ${place} ${elsewhere}`,
    effect: 'New pods there stay in ContainerCreating, except on the host network.',
    settle: {
      text: `See which folder has ${list(plugins)}.`,
      on: name,
      command: sh`sudo ls ${unique([...folders, USUAL_FOLDER])}`,
    },
    compared: [
      { label: 'searched', value: list(folders), wrong: true },
      { label: 'installed in', value: elsewhere },
    ],
    fix: {
      steps: onEach(group, align),
      confirm: showPods(machine, 'The waiting pods start by themselves within a minute.'),
    },
  };
}

export const cniBinDirMismatch = machineCheck({
  id: 'cni-bin-dir-mismatch',
  family: 'cni',
  title: 'CNI plugins in another folder',
  explanation:
    "CNIs install their plugins in /opt/cni/bin. Debian's containerd package looks in /usr/lib/cni, Fedora's in /usr/libexec/cni, and k3s in its own data folder. The CNI's pods are healthy and the node is Ready, yet no other pod starts.",
  proof: 'The folder that the runtime searches lacks a plugin that another folder has.',
  quietOn: ["k3s's and RKE2's own folders, when they have the plugins", 'Plugins that both folders have'],
  remedy: "Point the runtime's bin_dir at the folder that has the plugins.",
  breaks: ['cni-plugin'],
  look(machine, cluster) {
    const unfound = unfoundPluginsOn(machine, cluster);
    return unfound?.elsewhere ? unfound : undefined;
  },
  couldShow: ({ facts }) => filesIn(facts, USUAL_FOLDER),
  describe,
});
