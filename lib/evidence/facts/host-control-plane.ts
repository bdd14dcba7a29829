/** What a master or a balancer keeps on its host. */

export interface CertificateFact {
  /** Its path, or kubeadm's name for it. */
  name: string;
  notBefore?: string;
  notAfter?: string;
  /** Its subject alternative names. */
  names?: string[];
  /** What the listing said was left of its life; 0 once it has expired. A paste has no time to count from. */
  secondsLeft?: number;
  /** The API server that presented it, as "host:port". It then is no file of this host. */
  servedAt?: string;
}

/** One HAProxy or nginx frontend and the servers behind it, each as "host:port". */
export interface BalancerFact {
  program: 'haproxy' | 'nginx';
  name: string;
  binds: string[];
  backends: string[];
  /** A filter may have left backends out. */
  partial?: true;
}

/** A file in the kubelet's manifest folder, and the pod that it defines. */
export interface ManifestFact {
  file: string;
  pod: string;
}
