import type { BundleProfile } from './bundle';

/** Older versions keep the cluster's objects in cluster/, and a host's logs right in its folder. */
const OBJECTS = '(cluster/)?kubernetesResources';
const CONTAINER =
  '{container:kube-(apiserver|controller-manager|scheduler|proxy|flannel|router|vip)|cilium-(agent|operator)|config|calico-node|coredns}';

export const talosSupport: BundleProfile = {
  title: 'support bundle',
  marks: [
    `${OBJECTS}/(nodes|systemPods).yaml`,
    '*/(resources|talosResources)/*.talos.dev.yaml',
    '*/controller-runtime.log',
  ],
  lists: [`${OBJECTS}/nodes.yaml`, `${OBJECTS}/systemPods.yaml`],
  outputs: {
    '{host}/(service-logs/)?{service:kubelet|etcd|cri}.log': 'talosctl logs {service}',
    '{host}/dmesg.log': 'talosctl dmesg',
  },
  // The files are named after containers, and tell no pod.
  copies: {
    [`{host}/(kubernetes-logs/)?kube-system/${CONTAINER}(-exited)?.log`]:
      '/var/log/containers/{container}.log',
  },
};
