import { clientFilesIn, type Installer } from './installer';

export const k0s: Installer<'k0s'> = {
  id: 'k0s',
  title: 'k0s',
  marks: { version: '+k0s' },
  units: { server: 'k0scontroller', agent: 'k0sworker' },
  paths: { config: '/etc/k0s/k0s.yaml' },
  traits: { toleratesSwap: true, embedsControlPlane: true },
  datastore: {
    embedded: { dataDir: '/var/lib/k0s/etcd', lacksEtcdctl: true },
    clientFiles: () =>
      clientFilesIn(
        '/var/lib/k0s/pki',
        'etcd/ca.crt',
        'apiserver-etcd-client.crt',
        'apiserver-etcd-client.key',
      ),
    backUp: (on) => ({ on, command: 'sudo k0s backup --save-path /root' }),
  },
  fixes: {},
};
