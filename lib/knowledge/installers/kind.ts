import { sh } from '@/lib/util/shell';
import { PLAIN_UNITS, systemd, type Installer } from './installer';
import { kubeadm } from './kubeadm';

/** Each node is a container, which kubeadm set up. A cluster is made again, and not repaired. */
export const kind: Installer<'kind'> = {
  id: 'kind',
  title: 'kind',
  marks: {
    provider: 'kind://',
    text: /^kind v0\.\d+\.\d+ go|Ensuring node image \(kindest\/node/m,
  },
  units: PLAIN_UNITS,
  control: (action, unit, host) => ({
    command: `${sh`docker exec ${host}`} ${systemd(action, unit).command.replace(/^sudo /, '')}`,
  }),
  paths: kubeadm.paths,
  traits: { toleratesSwap: true, stacksEtcdInPods: true },
  datastore: kubeadm.datastore,
  fixes: {
    movePodRange: ({ cidr }) => [
      { text: `Create another cluster, with networking.podSubnet set to ${cidr} in kind's config file.` },
    ],
  },
};
