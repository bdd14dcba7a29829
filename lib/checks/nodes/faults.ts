import type { Outcome, Problem } from '@/lib/checks/check';
import { unlessUnseen } from '@/lib/checks/hosts';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, type NonEmpty } from '@/lib/util/collections';

import type { Fault, OnMachine } from '@/lib/checks/machine-check';

/** Looks at each machine, and makes one problem of all those that have the same kind of fault. */
export function findFaults<T extends Fault>(
  topology: Topology,
  faultOn: (machine: Machine, topology: Topology) => T | undefined,
  describe: (group: NonEmpty<OnMachine<T>>, topology: Topology) => Omit<Problem, 'nodes' | 'evidence'>,
  couldShow: (machine: Machine) => unknown,
): Outcome {
  const { all } = topology.machines;
  const faults = all.flatMap((machine) => {
    const fault = faultOn(machine, topology);
    return fault ? [{ ...fault, name: machine.name, machine }] : [];
  });
  // Evidence without a host most likely tells of one of those that are named.
  const named = faults.filter(({ name }) => name !== UNNAMED_HOST);
  const problems = [...groupBy(named.length > 0 ? named : faults, ({ kind = '' }) => kind).values()].map(
    (alike) => {
      // The steps name the first machine, and one proof is enough for those that look the same.
      const group = alike.sort((a, b) => Number(a.likely ?? false) - Number(b.likely ?? false));
      const { settle, ...problem } = describe(group, topology);
      return {
        ...problem,
        settle: group[0].likely ? settle : undefined,
        nodes: group,
        evidence: group.flatMap(({ quotes }) => quotes),
      };
    },
  );
  return unlessUnseen(problems, all.some(couldShow));
}
