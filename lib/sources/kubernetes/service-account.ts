/** Where the kubelet mounts a pod's credentials. */
export const SERVICE_ACCOUNT = {
  tokenFile: '/var/run/secrets/kubernetes.io/serviceaccount/token',
  caFile: '/var/run/secrets/kubernetes.io/serviceaccount/ca.crt',
};
