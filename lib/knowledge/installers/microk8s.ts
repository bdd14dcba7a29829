import type { Installer } from './installer';

const UNIT = 'snap.microk8s.daemon-kubelite';

export const microk8s: Installer<'microk8s'> = {
  id: 'microk8s',
  title: 'MicroK8s',
  marks: { label: 'microk8s.io/', process: { name: 'kubelite' } },
  units: { server: UNIT, agent: UNIT },
  paths: {},
  traits: { toleratesSwap: true },
  datastore: { etcd: 'never', backUp: (on) => ({ on, command: 'sudo microk8s dbctl backup' }) },
  removal: {
    command: 'sudo snap remove microk8s',
    state: ['/var/snap/microk8s/current/.', '/var/snap/microk8s/common/default-storage'],
  },
  fixes: {
    renewCertificates: ({ on }) => [
      {
        text: 'Renew them.',
        on,
        command:
          'sudo microk8s refresh-certs -e server.crt &&\nsudo microk8s refresh-certs -e front-proxy-client.crt',
      },
    ],
  },
};
