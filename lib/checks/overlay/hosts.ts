import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import type { Machine } from '@/lib/topology/machines';
import { type Topology, describedHosts } from '@/lib/topology/topology';

/** What `faultOn` finds on each host that has evidence, beside that host's machine. */
export function faultsOnHosts<T extends object>(
  topology: Topology,
  faultOn: (machine: Machine, topology: Topology) => T | undefined,
): (T & { name: string; machine: Machine })[] {
  const faults = describedHosts(topology).flatMap((machine) => {
    const fault = faultOn(machine, topology);
    return fault ? [{ ...fault, name: machine.name, machine }] : [];
  });
  // A log that names no host is most likely from one that shows the same fault.
  return faults.length > 1 ? faults.filter(({ name }) => name !== UNNAMED_HOST) : faults;
}
