import { sh } from '@/lib/util/shell';
import { chain } from './commands';
import type { FixStep } from '@/lib/knowledge/fix';

const CONFIG = '/etc/containerd/config.toml';

/** Writes the line anew, since the defaults of containerd 2.0 and 2.1 lacked it at first. */
const TO_SYSTEMD = String.raw`-E -e '/^\s*\[.*runc\.options\]/,/^\s*\[/{/SystemdCgroup/d}' -e '/^\s*\[.*runc\.options\]/a SystemdCgroup = true'`;

const IS_ON_SYSTEMD = String.raw`sudo grep '^\s*SystemdCgroup = true' ${CONFIG}`;

export const restartRuntime = (program: string): string =>
  sh`sudo systemctl restart ${program === 'cri-dockerd' ? 'cri-docker' : program}`;

const RESTART = restartRuntime('containerd');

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
