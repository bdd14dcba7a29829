import { cniProfile, isPartOf } from '@/lib/knowledge/cnis';
import { cniOfAgent, daemonSetsOf } from './agents';
import { cniAtWork } from './host-marks';
import type { NetworkInput, PodNetwork } from './pod-network';

type Deployed = NetworkInput & { network: PodNetwork };

/** The CNI runs within the installer's own process. */
const isBuiltIn = ({ network, install }: Deployed): boolean =>
  !!install.profile.cni?.builtIn && install.profile.cni.name === network.cni;

/** Whether more than a config file, which any earlier CNI may have left, names the cluster's CNI. */
export function isCniCertain(cluster: Deployed): boolean {
  const { facts, network, machines } = cluster;
  return (
    network.agents.length > 0 ||
    cniAtWork(facts) === network.cni ||
    isBuiltIn(cluster) ||
    network.blocks.some(({ kind }) => kind !== 'podCIDR') ||
    machines.nodes.some(({ node }) => node.flannel ?? node.calico)
  );
}

/** Tells the CNIs that are shown not to run in this cluster. */
export function absentCnis(cluster: Deployed): (cni: string) => boolean {
  const { facts, network } = cluster;
  const deployed = daemonSetsOf(facts).flatMap((daemonSet) => cniOfAgent(daemonSet) ?? []);
  const allListed = (facts.wholeListing('daemonSet') ?? facts.wholeListing('pod')) !== undefined;
  const certain = isCniCertain(cluster);
  return (cni) => {
    if (deployed.some((whole) => isPartOf(cni, whole))) return false;
    return isPartOf(cni, network.cni) ? allListed && !certain && !cniProfile(cni).hostUnit : certain;
  };
}
