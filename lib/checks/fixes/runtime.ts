import { chain } from '@/lib/checks/commands';
import type { FixStep } from '@/lib/knowledge/fix';
import type { Install } from '@/lib/topology/install';

/** k3s and RKE2 bring their own, and have their socket elsewhere. */
export function crictl({ installer }: Install): string {
  if (installer === 'rke2')
    return 'sudo env CRI_CONFIG_FILE=/var/lib/rancher/rke2/agent/etc/crictl.yaml /var/lib/rancher/rke2/bin/crictl';
  return installer === 'k3s' ? 'sudo k3s crictl' : 'sudo crictl';
}

const CONFIG = '/etc/containerd/config.toml';

/** Writes the line anew, since the defaults of containerd 2.0 and 2.1 lacked it at first. */
const TO_SYSTEMD = String.raw`-E -e '/^\s*\[.*runc\.options\]/,/^\s*\[/{/SystemdCgroup/d}' -e '/^\s*\[.*runc\.options\]/a SystemdCgroup = true'`;

const IS_ON_SYSTEMD = String.raw`sudo grep '^\s*SystemdCgroup = true' ${CONFIG}`;
const RESTART = 'sudo systemctl restart containerd';

export const USE_CONTAINERD_DEFAULTS = {
  text: "Replace the config with containerd's defaults, on the systemd cgroup driver. The old file is kept beside it, as config.toml.~1~: carry over any settings of your own.",
  command: chain(
    `containerd config default | sed ${TO_SYSTEMD} | sudo install -D --backup=numbered -m 644 /dev/stdin ${CONFIG}`,
    IS_ON_SYSTEMD,
    RESTART,
  ),
};

export const PUT_CONTAINERD_ON_SYSTEMD: FixStep[] = [
  {
    text: `Set SystemdCgroup = true under runc's options in ${CONFIG}. This prints the line once it is there.`,
    command: chain(`sudo sed -i.bak ${TO_SYSTEMD} ${CONFIG}`, IS_ON_SYSTEMD, RESTART),
  },
  {
    text: `If it printed no such line, there are no options for runc yet. ${USE_CONTAINERD_DEFAULTS.text}`,
    command: chain(`! ${IS_ON_SYSTEMD}`, USE_CONTAINERD_DEFAULTS.command),
  },
];
