/** How a host was told to join. */
import { ofHost } from './kind';

/** A key in a kubeadm config file that its version does not have. */
export interface UnknownKubeadmKeyFact {
  /** Its path: "networking.podCidr". */
  key: string;
  kind?: string;
  apiVersion?: string;
}

/** A `kubeadm init` or `kubeadm join` that was typed on the host. */
export interface KubeadmRunFact {
  verb: 'init' | 'join';
  /** Of a join: the API server that it dials, as "host:port". */
  endpoint?: string;
  /** It makes a master: any init, or a join with --control-plane. */
  controlPlane: boolean;
  /** It was given --config, so a flag that it lacks may be set there. */
  hasConfig?: boolean;
  /** These three belong to an init. Each is empty or null when neither it nor --config was given. */
  podRanges?: string[];
  serviceRanges?: string[];
  controlPlaneEndpoint?: string | null;
  advertiseAddress?: string;
  nodeName?: string;
  /** The public hash of the CA that a join pins. */
  caHash?: string;
}

/** The scope in which settings are whole when a k3s or RKE2 config file, or an install command, is shown in full. */
export const RANCHER_CONFIG = 'rancher config';

/** A setting of this name says that the shell and the units were both searched, so a proxy variable that is not shown is unset. */
export const PROXY_SEARCH = 'searched';

export const HOST_JOINING_KINDS = {
  unknownKubeadmKey: ofHost<UnknownKubeadmKeyFact>({
    subject: (fact) => fact.key,
    setting: null,
    names: [],
    agent: 'never',
  }),
  kubeadmRun: ofHost<KubeadmRunFact>({
    subject: (fact) => fact.verb,
    setting: null,
    names: ['nodeName'],
    agent: 'never',
  }),
};
