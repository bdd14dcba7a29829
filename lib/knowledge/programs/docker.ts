import { program } from './program';

export const docker = program({
  name: 'docker',
  repository: 'moby/moby',
  units: ['docker', 'cri-docker'],
  wordings: [],
});
