import path from 'node:path';
import { freePorts, LAB_BIN, openLab, run } from './lab';

export type ApiLab = Awaited<ReturnType<typeof startApiLab>>;

/** Tier 1: one to three etcd members with mutual TLS, kube-apiserver and the controller manager, on loopback. */
export async function startApiLab({ members = 1 } = {}) {
  const port = await freePorts(7);
  const { dir, lab } = await openLab({ LAB_PORT: String(port), LAB_ETCDS: String(members) }, ['up-api']);
  const file = (name: string) => path.join(dir, 'api', name);
  const etcd = {
    endpoints: [1, 2, 3].slice(0, members).map((member) => `https://127.0.0.1:${port + member}`),
    caFile: file('etcd-ca.crt'),
    certFile: file('etcd-client.crt'),
    keyFile: file('etcd-client.key'),
  };
  const env = {
    KUBECONFIG: file('admin.conf'),
    ETCDCTL_ENDPOINTS: etcd.endpoints.join(','),
    ETCDCTL_CACERT: etcd.caFile,
    ETCDCTL_CERT: etcd.certFile,
    ETCDCTL_KEY: etcd.keyFile,
  };
  return {
    server: `https://127.0.0.1:${port}`,
    kubeconfig: env.KUBECONFIG,
    etcd,
    env,
    file,
    kubectl: (args: string[], input = '') =>
      run(path.join(LAB_BIN, 'kubectl'), ['--cache-dir', file('cache'), ...args], { env, input }),
    etcdctl: (...args: string[]) => run('etcdctl', args, { env }),
    etcdctlV2: (...args: string[]) =>
      run('etcdctl', args, {
        env: {
          ETCDCTL_API: '2',
          ETCDCTL_ENDPOINTS: env.ETCDCTL_ENDPOINTS,
          ETCDCTL_CA_FILE: etcd.caFile,
          ETCDCTL_CERT_FILE: etcd.certFile,
          ETCDCTL_KEY_FILE: etcd.keyFile,
        },
      }),
    stop: (name: string) => lab('stop', name),
    freeze: (name: string) => lab('freeze', name),
    start: (name: string) => lab('start', name),
    down: () => lab('down'),
  };
}
