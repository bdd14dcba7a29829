import type { Check } from '@/lib/checks/check';
import { USE_CONTAINERD_DEFAULTS } from '@/lib/fixes/runtime';
import { onEach } from '@/lib/fixes/services';
import { settingOn } from '@/lib/topology/host';
import { who } from '@/lib/util/words';
import { disabledPluginOn } from './cri';
import { findFaults } from './faults';
import { resume } from '@/lib/fixes/kubelet';

export const criPluginDisabled: Check = {
  id: 'cri-plugin-disabled',
  family: 'nodes',
  title: "containerd's CRI plugin is off",
  explanation:
    "Docker's containerd.io package ships a config.toml that switches off the plugin which Kubernetes talks to. containerd then runs and looks healthy, while kubeadm says that the container runtime is not running.",
  proof:
    'disabled_plugins holds cri, or a containerd that is new enough answers "unknown service runtime.v1".',
  quietOn: [
    'The same error from an old runtime',
    'The containerd beneath Docker, when the kubelet uses another runtime',
  ],
  remedy: 'Enable the plugin and restart containerd.',
  breaks: ['kubelet'],
  run: (topology) =>
    findFaults(
      topology,
      disabledPluginOn,
      (group) => ({
        severity: 'error',
        title: `containerd's CRI plugin is switched off on ${who(group)}`,
        effect: 'containerd runs, but neither kubeadm nor the kubelet can use it, so no pod starts there.',
        settle: {
          text: 'See whether cri is listed. If it is not, a containerd older than 1.6 gives the same error.',
          on: group[0].name,
          command: 'grep disabled_plugins /etc/containerd/config.toml; containerd --version',
        },
        fix: {
          steps: onEach(group, ({ name: on, machine }) => [
            { ...USE_CONTAINERD_DEFAULTS, on },
            ...resume(machine, topology),
          ]),
          confirm: {
            text: 'The cri plugin is listed as ok.',
            on: group[0].name,
            command: 'sudo ctr plugins ls | grep cri',
          },
        },
      }),
      ({ facts }) => settingOn(facts, 'containerd', 'disabled-plugins'),
    ),
};
