import path from 'node:path';
import { openLab } from './lab';

export type HostsLab = Awaited<ReturnType<typeof startHostsLab>>;

/** Tier 2: a kubeadm cluster of cp1, w1, w2.. on hosts that are namespaces. Needs root and cgroup v1. */
export async function startHostsLab(hosts = 3) {
  const { dir, labEnv, lab } = await openLab({}, ['up-hosts', String(hosts)]);
  const hostFile = (host: string, file: string) => path.join(dir, 'hosts', host, file);
  const etcdFile = (name: string) => hostFile('cp1', `etc/kubernetes/pki/etcd/${name}`);
  return {
    dir,
    env: labEnv,
    kubeconfig: path.join(dir, 'admin.conf'),
    etcdFlags: [
      '--etcd-endpoints=https://10.77.0.11:2379',
      `--etcd-cacert=${etcdFile('ca.crt')}`,
      `--etcd-cert=${etcdFile('healthcheck-client.crt')}`,
      `--etcd-key=${etcdFile('healthcheck-client.key')}`,
    ],
    hostFile,
    /** Runs a command on a host. "switch" is the lab's network with this machine's files. */
    on: (host: string, ...command: string[]) => lab('exec', host, ...command),
    kubectl: (...args: string[]) =>
      lab('exec', 'switch', 'kubectl', '--cache-dir', path.join(dir, 'cache'), ...args),
    lab,
    down: () => lab('down'),
  };
}
