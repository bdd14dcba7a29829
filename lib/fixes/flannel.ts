import { cniProfile } from '@/lib/knowledge/cnis';
import { flannelConfigMapOf } from '@/lib/topology/cni/flannel';
import { flannelEtcdOf, type ConfigKey, type EtcdStore } from '@/lib/topology/cni/flannel-etcd';
import { SUBNET_ENV } from '@/lib/topology/cni/flannel-hosts';
import type { FlannelConfigFact } from '@/lib/evidence/facts';
import type { FixStep } from '@/lib/knowledge/fix';
import { familyOf, ofFamily } from '@/lib/net/range';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';
import { restartAllAgents } from './services';

export const FLANNEL_GUIDE = {
  title: 'How the kubelet, the CNI and flannel fit together',
  path: '/guides/flannel',
};

const etcdctl = (store: EtcdStore) => `ETCDCTL_API=${store === 'etcd-v2' ? 2 : 3} etcdctl`;
const put = (store: EtcdStore) => `${etcdctl(store)} ${store === 'etcd-v2' ? 'set' : 'put'}`;
const key = (prefix: string) => sh`${`${prefix}/config`}`;

export const readConfig = (store: EtcdStore, prefix: string): string =>
  `${etcdctl(store)} get ${key(prefix)}${store === 'etcd-v3' ? ' --print-value-only' : ''}`;

const WITH_YOUR_FLAGS = 'Add your endpoint and certificate flags.';

export function copyConfig(from: ConfigKey, store: EtcdStore, prefix: string): FixStep {
  const read = readConfig(from.store, from.prefix);
  return {
    text: `Copy the config to where flannel reads it. ${WITH_YOUR_FLAGS}`,
    command: `${put(store)} ${key(prefix)} "$(${read})"`,
  };
}

export function writeConfig(
  store: EtcdStore,
  prefix: string,
  { networks, backend }: Pick<FlannelConfigFact, 'networks' | 'backend'>,
): FixStep {
  const value = JSON.stringify({ Network: ofFamily(networks, 4)[0], Backend: { Type: backend } });
  return {
    text: `Write flannel's config, with the pod range that you want. ${WITH_YOUR_FLAGS}`,
    command: `${put(store)} ${key(prefix)} ${sh`${value}`}`,
  };
}

export const showSubnetEnv = (text: string, on?: string): FixStep => ({
  text,
  on,
  command: sh`cat ${SUBNET_ENV}`,
});

export const CONFIRM_LEASE = showSubnetEnv(
  'flanneld retries by itself: each node gets this file within seconds.',
);

export function setFlannelNetwork(topology: Topology, cidr: string): FixStep[] {
  const { network, install } = topology;
  const set = `Set "${familyOf(cidr) === 6 ? 'IPv6Network' : 'Network'}" to ${cidr}`;
  const restart = restartAllAgents(topology);
  const etcd = flannelEtcdOf(topology);
  if (etcd) return [{ text: `${set} in the etcd key ${etcd.prefix}/config.` }, restart];
  const [agent] = network.agents;
  const configMap = flannelConfigMapOf(topology);
  // The flannel that is built into k3s takes the cluster's range.
  const isDeployed = !!cniProfile(network.cni).hostUnit && (agent !== undefined || !install.profile.cni);
  if (!configMap && !isDeployed) return [];
  const { namespace = agent?.namespace ?? 'kube-flannel', name = 'kube-flannel-cfg' } = configMap ?? {};
  return [
    { text: `${set} in net-conf.json.`, command: sh`kubectl -n ${namespace} edit configmap ${name}` },
    restart,
  ];
}
