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
  '1.26': ['logtostderr', 'alsologtostderr', 'log-dir', 'log-file'],
  '1.27': ['container-runtime'],
  '1.31': ['keep-terminated-pod-volumes'],
  '1.35': ['pod-infra-container-image'],
};

/** The kubelet's former flags, each with the first release that exits when given it. */
export const REMOVED_KUBELET_FLAGS = new Map(
  Object.entries(REMOVALS).flatMap(([release, flags]) => flags.map((flag) => [flag, release])),
);
