/** What runtimes and kubelets log of the pod network, with the machine that each message is about. */
import type { EventType } from '@/lib/evidence/facts';
import { type Known } from '@/lib/evidence/known';
import type { Machine } from '@/lib/topology/machines';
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
