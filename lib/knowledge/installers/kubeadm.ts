import { clientFilesIn, PLAIN_UNITS, type ClientFiles, type Installer } from './installer';
import { MANIFESTS } from './static-pods';

const PKI = '/etc/kubernetes/pki';

export const healthcheckFiles = (pki: string): ClientFiles =>
  clientFilesIn(`${pki}/etcd`, 'ca.crt', 'healthcheck-client.crt', 'healthcheck-client.key');

export const kubeadm: Installer<'kubeadm'> = {
  id: 'kubeadm',
  title: 'kubeadm',
  marks: { records: ['kubeadm-config', 'kubeadm-run'] },
  units: PLAIN_UNITS,
  paths: {
    kubeletConfig: '/var/lib/kubelet/config.yaml',
    manifests: MANIFESTS,
    apiCertificate: `${PKI}/apiserver.crt`,
  },
  traits: { runsKubeadm: true, stacksEtcdInPods: true },
  datastore: {
    keptBy: 'operator',
    clientFiles: ({ isExternal }) => (isExternal ? undefined : healthcheckFiles(PKI)),
  },
};
