/** What a master or a balancer keeps on its host. */

export interface CertificateFact {
  /** Its path, or kubeadm's name for it. */
  name: string;
  notBefore?: string;
  notAfter?: string;
  /** Its subject alternative names. */
  names?: string[];
}

/** One HAProxy or nginx frontend and the servers behind it, each as "host:port". */
export interface BalancerFact {
  program: 'haproxy' | 'nginx';
  name: string;
  binds: string[];
  backends: string[];
}

/** A file in the kubelet's manifest folder, and the pod that it defines. */
export interface ManifestFact {
  file: string;
  pod: string;
}
