import type { Check, Problem } from '@/lib/checks/check';
import { showPods } from '@/lib/fixes/nodes';
import { onEach } from '@/lib/fixes/services';
import { unlessUnseen } from '@/lib/checks/hosts';
import type { FixStep } from '@/lib/knowledge/fix';
import { runtimeSetting } from '@/lib/topology/cni/configs';
import type { Topology } from '@/lib/topology/topology';
import type { NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { agree, list, who } from '@/lib/util/words';
import {
  findPlugins,
  hasPluginEvidence,
  pluginsOf,
  unfoundPlugins,
  USUAL_FOLDER,
  type Unfound,
} from './plugins';

function align(unfound: Unfound, { facts }: Topology): FixStep[] {
  const {
    name: on,
    machine,
    plugins,
    folders: [folder = ''],
    elsewhere = USUAL_FOLDER,
  } = unfound;
  const setting = runtimeSetting(facts.host(on), 'cni-bin-dir');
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
    {
      text: `${change}, and restart it.`,
      on,
      command: sh`sudo systemctl restart ${runtime === 'cri-dockerd' ? 'cri-docker' : runtime}`,
    },
  ];
}

function describe(group: NonEmpty<Unfound>, topology: Topology): Problem {
  const [first] = group;
  const { folders, elsewhere = USUAL_FOLDER } = first;
  const plugins = pluginsOf(group);
  const certain = group.some((unfound) => unfound.certain);
  const place = certain
    ? agree(plugins, 'is in', 'are in')
    : `${agree(plugins, 'is', 'are')} normally put in`;
  return {
    severity: 'error',
    nodes: group,
    title: `The runtime on ${who(group)} looks for CNI plugins in ${list(folders)}, but ${list(plugins)} ${place} ${elsewhere}`,
    effect: 'New pods there stay in ContainerCreating, except on the host network.',
    settle: certain ? undefined : findPlugins(first, `See which folder has ${list(plugins)}.`),
    compared: [
      { label: 'searched', value: list(folders), wrong: true },
      { label: 'installed in', value: elsewhere },
    ],
    evidence: group.flatMap(({ quotes }) => quotes),
    fix: {
      steps: onEach(group, (unfound) => align(unfound, topology)),
      confirm: showPods(first.machine, 'The waiting pods start by themselves within a minute.'),
    },
  };
}

export const cniBinDirMismatch: Check = {
  id: 'cni-bin-dir-mismatch',
  family: 'cni',
  title: 'CNI plugins in another folder',
  explanation:
    "CNIs install their plugins in /opt/cni/bin. Debian's containerd package looks in /usr/lib/cni, Fedora's in /usr/libexec/cni, and k3s in its own data folder. The CNI's pods are healthy and the node is Ready, yet no other pod starts.",
  proof: 'The folder that the runtime searches lacks a plugin that another folder has.',
  quietOn: ["k3s's and RKE2's own folders, when they have the plugins", 'Plugins that both folders have'],
  remedy: "Point the runtime's bin_dir at the folder that has the plugins.",
  breaks: ['cni-plugin'],
  run(topology) {
    const groups = unfoundPlugins(topology).filter(([{ elsewhere }]) => elsewhere);
    return unlessUnseen(
      groups.map((group) => describe(group, topology)),
      hasPluginEvidence(topology),
    );
  },
};
