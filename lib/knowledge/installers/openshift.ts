import { sh } from '@/lib/util/shell';
import { PLAIN_UNITS, type Installer } from './installer';

const container = (name: string, all = '') => `"$(sudo crictl ps -${all}q --name '^${name}$' | head -n 1)"`;

/** OpenShift 4 and OKD. Operators own the hosts' files, and undo what is changed by hand. */
export const openshift: Installer<'openshift'> = {
  id: 'openshift',
  title: 'OpenShift',
  marks: {
    label: 'node.openshift.io/os_id',
    annotation: 'machineconfiguration.openshift.io/state',
    os: /^(?:Red Hat Enterprise Linux|CentOS Stream) CoreOS/,
    text: /\/ostree\/rhcos-|Red Hat Enterprise Linux CoreOS \d|^apiVersion: (?:kubecontrolplane\.config|machineconfiguration)\.openshift\.io\//m,
  },
  units: PLAIN_UNITS,
  paths: { cniConfigs: '/etc/kubernetes/cni/net.d', cniPlugins: '/var/lib/cni/bin' },
  traits: {},
  datastore: {
    backUp: (on) => ({ on, command: 'sudo /usr/local/bin/cluster-backup.sh /home/core/assets/backup' }),
    operated: {
      settings: "the settings of OpenShift's etcd operator",
      logs: (on) => ({ on, command: `sudo crictl logs --tail 50 ${container('etcd', 'a')}` }),
      // That container has the endpoints and the credentials in its environment.
      etcdctl: (args, on) => ({
        on,
        command: `sudo crictl exec ${container('etcdctl')} ${sh`etcdctl ${args}`}`,
      }),
    },
  },
  fixes: {
    cni: {
      notDeployed: {
        text: "Install none yourself: OpenShift's network operator deploys it once the masters are up. Read why it has not.",
        command: 'oc describe clusteroperator network',
      },
    },
  },
};
