import { cniProfile } from '@/lib/knowledge/cnis';
import type { CniFixes, Site } from '@/lib/knowledge/cnis/profile';
import { flannelConfigMap, isInCluster } from '@/lib/topology/cni/flannel';
import type { Topology } from '@/lib/topology/topology';

export const cniFixes = ({ network }: Topology): CniFixes => cniProfile(network.cni).fixes ?? {};

/** The cluster's own names for the CNI's objects, or else the usual ones. */
export function siteOf({ facts, network }: Topology): Site {
  const { id, daemonSet = id } = cniProfile(network.cni);
  const [{ namespace = 'kube-system', name = daemonSet } = {}] = network.agents;
  const pools = facts.all('calicoPool');
  const config = flannelConfigMap(facts, network.agents);
  const [space, map] = config && isInCluster(config) ? config.location.split('/') : [];
  return {
    agent: { namespace, name },
    pool: (pools.find(({ ipipMode }) => ipipMode !== 'Never') ?? pools[0])?.name,
    configMap: space && map ? { namespace: space, name: map } : undefined,
  };
}
