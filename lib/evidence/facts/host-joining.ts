/** How a host was told to join. */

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
  controlPlane: boolean;
}
