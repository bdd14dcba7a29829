const REMOVALS = {
  '1.8': ['api-servers'],
  '1.10': ['require-kubeconfig'],
  '1.12': ['cadvisor-port'],
  '1.15': ['allow-privileged'],
  '1.24': [
    'network-plugin',
    'network-plugin-mtu',
    'cni-conf-dir',
    'cni-bin-dir',
    'cni-cache-dir',
    'docker-endpoint',
    'image-pull-progress-deadline',
    'experimental-dockershim-root-directory',
    'dynamic-config-dir',
  ],
  '1.25': ['non-masquerade-cidr', 'experimental-kernel-memcg-notification'],
  '1.26': ['logtostderr', 'alsologtostderr', 'log-dir', 'log-file'],
  '1.27': ['container-runtime'],
  '1.29': ['master-service-namespace', 'stderrthreshold', 'log-file-max-size'],
  '1.30': ['azure-container-registry-config'],
  '1.31': ['keep-terminated-pod-volumes', 'iptables-drop-bit', 'iptables-masquerade-bit'],
  '1.34': ['cloud-config', 'register-schedulable'],
  '1.35': ['pod-infra-container-image'],
  // cAdvisor's.
  '1.37': [
    'application-metrics-count-limit',
    'boot-id-file',
    'container-hints',
    'containerd',
    'containerd-namespace',
    'enable-load-reader',
    'event-storage-age-limit',
    'event-storage-event-limit',
    'global-housekeeping-interval',
    'log-cadvisor-usage',
    'machine-id-file',
  ],
};

/** The kubelet's former flags, each with the first release that is known to exit when given it. */
export const REMOVED_KUBELET_FLAGS = new Map(
  Object.entries(REMOVALS).flatMap(([release, flags]) => flags.map((flag) => [flag, release])),
);
