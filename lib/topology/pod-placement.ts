import type { FactIndex } from '@/lib/evidence/fact-index';
import type { PodFact } from '@/lib/evidence/facts';
import { isAgentPod } from '@/lib/knowledge/cnis/names';
import { unique } from '@/lib/util/collections';

/** A static pod's name ends in its node's. */
export const nodeInStaticPodName = (name: string): string | undefined =>
  /^(?:etcd|kube-apiserver|kube-controller-manager|kube-scheduler)-(.+)/.exec(name)?.[1];

/** It runs somewhere, but the evidence does not say where, as in a table without -o wide. */
export const isUnplaced = ({ node, phase, stuckOn }: PodFact): boolean =>
  !node && (phase !== 'Pending' || stuckOn !== undefined);

/** Gives the node of a pod, also where only its name or a cluster of one node shows it. */
export function podPlacer(facts: FactIndex): (pod: PodFact) => string | undefined {
  const nodes = facts.all('node').map(({ name }) => name);
  const only = facts.wholeListing('node') && nodes.length === 1 ? nodes[0] : undefined;
  // An application's "etcd-0" is no static pod. A real one stands beside an API server.
  const masters = new Set(
    facts.all('pod').flatMap(({ name }) => (name.startsWith('kube-') && nodeInStaticPodName(name)) || []),
  );
  return (pod) => {
    if (!isUnplaced(pod)) return pod.node;
    const named = nodeInStaticPodName(pod.name);
    return named && masters.has(named) ? named : only;
  };
}

/** A node's addresses as its pods show them. A table does not say which pods use the host's network, but some always do. */
export function hostAddressesOf(pods: readonly PodFact[]): string[] {
  const isOnHost = ({ name, hostNetwork }: PodFact) =>
    hostNetwork ??
    (name.startsWith('kube-proxy-') ||
      isAgentPod(name) ||
      (name.startsWith('kube-') && nodeInStaticPodName(name)));
  return unique(pods.filter(isOnHost).flatMap(({ ips = [] }) => ips));
}
