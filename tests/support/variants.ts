import { parse, stringify } from 'yaml';
import type { TestCluster } from './cluster';
import { vtepMac } from './cnis';
import { observed } from './diagnose';
import { setFlag } from './faults';
import { addressOf, type KubeObject } from './objects';

export function editKubeadmConfig(cluster: TestCluster, edit: (config: KubeObject) => unknown) {
  const { data } = cluster.get('ConfigMap', 'kubeadm-config');
  const config = parse(data.ClusterConfiguration);
  edit(config);
  data.ClusterConfiguration = stringify(config);
}

export function editFlannelConfig(cluster: TestCluster, change: KubeObject) {
  const { data } = cluster.get('ConfigMap', 'kube-flannel-cfg');
  data['net-conf.json'] = JSON.stringify({ ...JSON.parse(data['net-conf.json']), ...change });
}

export function setFlagOnMasters(cluster: TestCluster, program: string, flag: string, value?: string) {
  for (const pod of cluster.all('Pod', program)) setFlag(pod, flag, value);
}

/** Takes away a DaemonSet and its pods. */
export const uninstall = (cluster: TestCluster, name: string) =>
  cluster.remove(cluster.get('DaemonSet', name), ...cluster.all('Pod', name));

export function removeControlPlanePods(cluster: TestCluster) {
  cluster.remove(...cluster.all('Pod').filter(({ metadata }) => metadata.labels?.tier === 'control-plane'));
}

/** Turns a flannel cluster into k3s: no static pods, no DaemonSet, no ConfigMaps, and flags in an annotation. */
export function asK3s(cluster: TestCluster, serverArgs = ['--cluster-cidr', '10.244.0.0/16']) {
  removeControlPlanePods(cluster);
  uninstall(cluster, 'kube-flannel-ds');
  uninstall(cluster, 'kube-proxy');
  cluster.remove(...cluster.all('ConfigMap'));
  for (const node of cluster.nodes) {
    const args = node.spec.taints ? ['server', ...serverArgs] : ['agent'];
    node.metadata.annotations['k3s.io/node-args'] = JSON.stringify(args);
    node.status.nodeInfo.kubeletVersion = 'v1.33.3+k3s1';
  }
}

export const ATOMIC = '/atomic.io/network';
export const COREOS = '/coreos.com/network';

/** What the etcd source sees of a flannel that keeps its config and these nodes' leases in one store. */
export function flannelInEtcd(
  nodes: KubeObject[],
  { store = 'etcd-v2', prefix = ATOMIC, network = '10.244.0.0/16', hasConfig = true } = {},
) {
  const where = { store: store as 'etcd-v2' | 'etcd-v3', prefix };
  const lookups = (['etcd-v2', 'etcd-v3'] as const).flatMap((read) =>
    [ATOMIC, COREOS].map((under) => ({
      store: read,
      prefix: under,
      configured: false,
      hasConfig: hasConfig && read === store && under === prefix,
    })),
  );
  const leases = nodes.map((node, index) => ({
    ...where,
    subnets: [network.replace(/0\.0\/16$/, `${40 + index}.0/24`)],
    publicIp: addressOf(node),
    backend: 'vxlan',
    vtepMac: vtepMac(index),
  }));
  return [
    observed('flannelLookup', ...lookups),
    observed(
      'flannelConfig',
      ...(hasConfig ? [{ store: where.store, location: prefix, networks: [network], backend: 'vxlan' }] : []),
    ),
    observed('flannelLease', ...leases),
  ];
}
