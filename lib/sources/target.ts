import type { ExpectedHostFact } from '@/lib/evidence/facts';
import type { Mute } from '@/lib/report/mutes';

/** All paths are absolute. */
export interface EtcdTarget {
  endpoints: string[];
  caFile?: string;
  certFile?: string;
  keyFile?: string;
  /** Read as well as /coreos.com/network and /atomic.io/network. */
  flannelPrefix?: string;
}

export type KubernetesTarget = { kubeconfigFiles: string[]; context: string } | { inCluster: true };

/** A cluster that the operator configured, and so the only kind of thing that Plumbline dials. */
export interface ClusterTarget {
  name: string;
  kubernetes?: KubernetesTarget;
  etcd?: EtcdTarget;
  expectedHosts: ExpectedHostFact[];
  /** Those of plumbline.yaml. */
  mutes?: Mute[];
  /** Read from the start, as the current context and configured clusters are; the rest wait to be opened. */
  eager: boolean;
}
