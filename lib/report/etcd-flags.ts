import { sh } from '@/lib/util/shell';
import type { Report } from './report';

/** The flags that would let Plumbline read etcd. Upper-case words stand for what the evidence did not give. */
export function etcdFlags({
  cluster,
  sources,
  etcd: { suggested },
}: Pick<Report, 'cluster' | 'sources' | 'etcd'>): string[] {
  // Without it, the flags would be for the kubeconfig's current context.
  const context = sources.some(({ kind }) => kind === 'kubernetes') ? cluster.name : null;
  return [
    ...(context ? [sh`--context ${context}`] : []),
    sh`--etcd-endpoints ${suggested?.endpoints.join(',') || 'https://HOST:2379'}`,
    sh`--etcd-cacert ${suggested?.caFile ?? 'CA_FILE'}`,
    sh`--etcd-cert ${suggested?.certFile ?? 'CERT_FILE'}`,
    sh`--etcd-key ${suggested?.keyFile ?? 'KEY_FILE'}`,
  ];
}
