/** What runtimes and kubelets log of the pod network, with the machine that each message is about. */
import { quoteEvent, quoteReady, type Quote } from '@/lib/topology/quote';
import type { EventType } from '@/lib/evidence/facts';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import { type Known } from '@/lib/evidence/known';
import { standing } from '@/lib/topology/standing';
import type { Machine } from '@/lib/topology/machines';
import { conditionOf, lacksCniConfig } from '@/lib/topology/node-status';
import type { Topology } from '@/lib/topology/topology';

export interface Failure {
  name: string;
  machine: Machine;
  event: Known<'event'>;
}

/** The failures to give a pod its network that nothing later shows to be over. */
export function sandboxFailures(topology: Topology, wanted: (type: EventType) => boolean): Failure[] {
  return topology.machines.all.flatMap((machine) =>
    machine.podFailures.flatMap((event) =>
      wanted(event.type) ? { name: machine.name, machine, event } : [],
    ),
  );
}

/** What shows that a machine's kubelet has no pod network: its Node's condition, or its log. */
export function uninitialised(machine: Machine, { facts, machines }: Topology): Quote[] {
  const node = machines.nodeNamed(machine.name);
  if (node && lacksCniConfig(node)) return quoteReady(node);
  const ready = conditionOf(machine, 'Ready');
  if (ready && (ready.status !== 'False' || ready.message)) return [];
  // A message with no host belongs to the nodes that are not Ready, where any are listed.
  if (machine.name === UNNAMED_HOST && machines.nodes.some((listed) => conditionOf(listed, 'Ready')))
    return [];
  const hosts = ready ? [machine.name, UNNAMED_HOST] : [machine.name];
  const event = hosts
    .map((host) => standing(facts.host(host), 'cni-uninitialised', 'cni-initialised'))
    .find(Boolean);
  return event ? [quoteEvent(event)] : [];
}
