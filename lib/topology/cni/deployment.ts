import { cniProfile, isPartOf } from '@/lib/knowledge/cnis';
import type { Topology } from '@/lib/topology/topology';
import { cniOfAgent, daemonSetsOf } from './agents';
import { cniAtWork } from './host-marks';

/** The CNI runs within the installer's own process. */
const isBuiltIn = ({ network, install }: Topology): boolean =>
  !!install.profile.cni?.builtIn && install.profile.cni.name === network.cni;

/** Whether more than a config file, which any earlier CNI may have left, names the cluster's CNI. */
export function isCniCertain(topology: Topology): boolean {
  const { facts, network, machines } = topology;
  return (
    network.agents.length > 0 ||
    cniAtWork(facts) === network.cni ||
    isBuiltIn(topology) ||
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
    return isPartOf(cni, network.cni) ? allListed && !certain && !cniProfile(cni).hostUnit : certain;
  };
}
