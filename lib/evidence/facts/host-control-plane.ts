/** What a master or a balancer keeps on its host. */
import { named, ofHost, whole } from './kind';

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

export const HOST_CONTROL_PLANE_KINDS = {
  certificate: ofHost<CertificateFact>({ subject: named, setting: whole, names: ['names'], agent: 'never' }),
  balancer: ofHost<BalancerFact>({ subject: named, setting: whole, names: ['name'], agent: 'never' }),
  manifest: ofHost<ManifestFact>({
    subject: (fact) => fact.file,
    setting: whole,
    names: ['pod'],
    agent: 'never',
  }),
};
