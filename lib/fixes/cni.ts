import { cniProfile } from '@/lib/knowledge/cnis';
import type { CniFixes, Site } from '@/lib/knowledge/cnis/profile';
import { flannelConfigMapOf } from '@/lib/topology/cni/flannel';
import type { Topology } from '@/lib/topology/topology';

export const cniFixes = ({ network }: Topology): CniFixes => cniProfile(network.cni).fixes ?? {};

/** The cluster's own names for the CNI's objects, or else the usual ones. */
export function siteOf(topology: Topology): Site {
  const { facts, network } = topology;
  const { id, daemonSet = id } = cniProfile(network.cni);
  const [{ namespace = 'kube-system', name = daemonSet } = {}] = network.agents;
  const pools = facts.all('calicoPool');
  return {
    agent: { namespace, name },
    pool: (pools.find(({ ipipMode }) => ipipMode !== 'Never') ?? pools[0])?.name,
    configMap: flannelConfigMapOf(topology),
  };
}
