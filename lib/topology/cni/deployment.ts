import type { Topology } from '@/lib/topology/topology';
import { cniOfAgent, daemonSetsOf } from './agents';
import { cniAtWork } from './host-marks';

/** Canal is made of the other two. */
export const isPartOf = (cni: string | undefined, whole: string): boolean =>
  cni === whole || (whole === 'canal' && (cni === 'calico' || cni === 'flannel'));

/** Whether more than a config file, which any earlier CNI may have left, names the cluster's CNI. */
export function isCniCertain({ facts, network, install, machines }: Topology): boolean {
  return (
    network.agents.length > 0 ||
    cniAtWork(facts) === network.cni ||
    (install.installer === 'k3s' && network.cni === 'flannel') ||
    network.blocks.some(({ kind }) => kind !== 'podCIDR') ||
    machines.nodes.some(({ node }) => node.flannel ?? node.calico)
  );
}

/** Tells the CNIs that are shown not to run in this cluster. */
export function absentCnis(topology: Topology): (cni: string) => boolean {
  const { facts, network } = topology;
  const deployed = daemonSetsOf(facts).flatMap((daemonSet) => cniOfAgent(daemonSet) ?? []);
  const allListed = (facts.wholeListing('daemonSet') ?? facts.wholeListing('pod')) !== undefined;
  const certain = isCniCertain(topology);
  return (cni) => {
    if (deployed.some((whole) => isPartOf(cni, whole))) return false;
    // flannel can run as a service of the host, or within k3s.
    return isPartOf(cni, network.cni) ? allListed && !certain && cni !== 'flannel' : certain;
  };
}
