/** Faults that make a kubelet exit, or the k3s or RKE2 that holds one. The most direct come first. */
export const KUBELET_STOPPERS = [
  'kubelet-flag-removed',
  'swap-enabled',
  'cri-plugin-disabled',
  'container-runtime-too-old',
  'cgroup-driver-mismatch',
  'kubelet-client-cert-expired',
  'cloud-metadata-unreachable',
  'host-disk-full',
  'node-ip-changed',
  'node-name-differs-from-credential',
  'duplicate-hostname',
  'clock-skew',
  'k3s-server-config-mismatch',
  'k3s-node-password-rejected',
  'rke2-wrong-join-port',
  'vxlan-module-missing',
  'vxlan-port-in-use',
  'no-default-route',
  'dual-stack-node-missing-ipv6-cidr',
  'control-plane-certs-expired',
  'leftovers-of-earlier-install',
  'proxy-intercepts-api-traffic',
  'ca-hash-mismatch',
  'bootstrap-token-expired',
];

/** Faults that keep a running kubelet from the API server. */
export const API_BLOCKERS = [
  'firewall-blocks-api-port',
  'advertise-address-wrong-interface',
  'apiserver-cert-missing-san',
  'kubelet-bypasses-load-balancer',
  'load-balancer-port-conflict',
  'load-balancer-backend-mismatch',
  'docker-bridge-overlaps-network',
  'pod-cidr-overlaps-host-network',
];
