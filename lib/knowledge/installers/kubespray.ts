import { clientFilesIn, PLAIN_UNITS, type Installer } from './installer';
import { healthcheckFiles } from './kubeadm';
import { MANIFESTS } from './static-pods';

const PKI = '/etc/kubernetes/ssl';

export const kubespray: Installer<'kubespray'> = {
  id: 'kubespray',
  title: 'Kubespray',
  marks: { records: ['inventory', 'templated-kubeadm-config'] },
  units: PLAIN_UNITS,
  paths: {
    kubeletConfig: '/etc/kubernetes/kubelet-config.yaml',
    manifests: MANIFESTS,
    apiCertificate: `${PKI}/apiserver.crt`,
  },
  traits: { runsKubeadm: true, setsEndpoint: true },
  datastore: {
    keptBy: 'operator',
    unit: { settings: '/etc/etcd.env', dataDir: '/var/lib/etcd' },
    clientFiles: ({ host, isExternal }) =>
      isExternal
        ? clientFilesIn('/etc/ssl/etcd/ssl', 'ca.pem', `member-${host}.pem`, `member-${host}-key.pem`)
        : healthcheckFiles(PKI),
  },
};
