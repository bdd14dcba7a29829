import { program } from './program';

export const criO = program({
  name: 'cri-o',
  repository: 'cri-o/cri-o',
  units: ['crio'],
  wordings: [
    {
      type: 'cgroup-parent-is-slice',
      sense: 'failure',
      clues: ['cgroupfs cgroup manager, but received systemd slice'],
    },
  ],
});
