import type { Origin } from '@/lib/evidence/evidence';
import type { FactIndex } from '@/lib/evidence/fact-index';
import { originOf, type Known } from '@/lib/evidence/known';
import { isLater } from '@/lib/evidence/order';
import { cniOfAgentNames, daemonSetOfPod } from '@/lib/knowledge/cnis/names';
import type { Machine } from '@/lib/topology/machines';
import { groupBy } from '@/lib/util/collections';

type DaemonSet = Known<'daemonSet'>;

export const cniOfAgent = ({ name, containers = [] }: DaemonSet): string | undefined =>
  cniOfAgentNames(name, ...containers.map((container) => container.name));

const ownerName = (pod: Known<'pod'>) => pod.daemonSet ?? daemonSetOfPod(pod.name);

/** The DaemonSets in the evidence. A paste often shows only a CNI's pods, whose names give theirs away. */
export function daemonSetsOf(facts: FactIndex): DaemonSet[] {
  const listed = facts.all('daemonSet');
  if (facts.wholeListing('daemonSet')) return listed;
  const implied = [...groupBy(facts.all('pod'), ownerName)]
    .map(([name, pods]) => ({
      name,
      namespace: pods[0].namespace,
      desired: pods.length,
      origin: pods[0].origin,
    }))
    .filter((daemonSet) => cniOfAgent(daemonSet) && !listed.some(({ name }) => name === daemonSet.name));
  return [...listed, ...implied];
}

export function isPodOf(pod: Known<'pod'>, { name, namespace }: DaemonSet): boolean {
  if (pod.namespace && namespace && pod.namespace !== namespace) return false;
  return ownerName(pod) === name;
}

/** The pod of these DaemonSets on a machine; a ready one, if there are several. */
export function agentPodOn(machine: Machine, agents: readonly DaemonSet[]): Known<'pod'> | undefined {
  const pods = machine.pods.filter((pod) => agents.some((agent) => isPodOf(pod, agent)));
  return pods.find((pod) => pod.ready) ?? pods[0];
}

export function flannelVersion(agents: readonly DaemonSet[]): string | undefined {
  const images = agents.flatMap(({ containers = [] }) => containers.map(({ image }) => image));
  return images.map((image) => /flannel:(v?\d[^@]*)/.exec(image)?.[1]).find(Boolean);
}

/** Ends a message with which the agent exits. One that keeps exiting can be caught alive, but has restarts. */
export function agentRunsSince(machine: Machine, agents: DaemonSet[], logged: Origin): boolean {
  const pod = agentPodOn(machine, agents);
  return pod?.ready === true && pod.restarts === 0 && !isLater(logged, originOf(pod, 'ready'));
}
