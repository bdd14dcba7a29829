/** A check that judges each machine by itself. */
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import { GET } from '@/lib/fixes/commands';
import type { Machine } from '@/lib/topology/machines';
import type { Quote } from '@/lib/topology/quote';
import { clusterViewOf, type ClusterView, type Topology } from '@/lib/topology/topology';
import { groupBy, type NonEmpty } from '@/lib/util/collections';
import { needs, NOT_APPLICABLE, type Check, type CheckContext, type Outcome, type Problem } from './check';

/** What one machine shows. */
export interface Fault {
  quotes: Quote[];
  /** The evidence is strong, and stops short of proof. */
  likely?: boolean;
  /** Faults of different kinds need different words or fixes. */
  kind?: string;
}

export type OnMachine<F> = F & { name: string; machine: Machine };

/** Machines with the same kind of fault and the same cause. One that proves it comes first. */
export type Group<F = Fault> = NonEmpty<OnMachine<F>>;

/** By default an error, of the group's machines, with their quotes. `settle` counts only while none proves it. */
export type Words = Pick<Problem, 'title' | 'effect' | 'fix'> & Partial<Problem>;

export interface MachineCheck<F extends Fault> extends Omit<Check, 'run'> {
  appliesTo?(cluster: ClusterView): boolean;
  look(machine: Machine, cluster: ClusterView): F | F[] | undefined;
  /** Missing evidence is never a pass: truthy when this machine's would have shown the fault. */
  couldShow(machine: Machine, cluster: ClusterView): unknown;
  /** Where none would have: the command whose output would, or null if nothing is missing. Default: host reports. */
  needs?: string | null;
  /** Without a fault, whether there was nothing to check: only a message could have shown one. */
  isMoot?(cluster: ClusterView): boolean;
  /** Without a fault, what only the cluster as a whole shows or lacks. Undefined leaves it to `couldShow`. */
  otherwise?(topology: Topology): Outcome | undefined;
  /** It gets the whole topology, since a safe fix depends on the other machines. Undefined: they disprove it. */
  describe(group: Group<F>, topology: Topology, context: CheckContext): Words | undefined;
}

function faultsOf<F extends Fault>(check: MachineCheck<F>, topology: Topology): OnMachine<F>[] {
  const cluster = clusterViewOf(topology);
  const faults: OnMachine<F>[] = [];
  for (const machine of topology.machines.all) {
    const seen = check.look(machine, cluster) ?? [];
    for (const fault of Array.isArray(seen) ? seen : [seen])
      faults.push({ ...fault, name: machine.name, machine });
  }
  // Evidence without a host most likely tells of one of those that are named.
  const named = faults.filter(({ name }) => name !== UNNAMED_HOST);
  return named.length > 0 ? named : faults;
}

function run<F extends Fault>(check: MachineCheck<F>, topology: Topology, context: CheckContext): Outcome {
  const cluster = clusterViewOf(topology);
  if (check.appliesTo && !check.appliesTo(cluster)) return NOT_APPLICABLE;
  const alike = [...groupBy(faultsOf(check, topology), ({ kind = '' }) => kind).values()];
  const problems = alike.flatMap(context.byCause).flatMap((group): Problem | [] => {
    group.sort((a, b) => Number(a.likely ?? false) - Number(b.likely ?? false));
    const words = check.describe(group, topology, context);
    if (!words) return [];
    return {
      severity: 'error',
      nodes: group,
      evidence: group.flatMap(({ quotes }) => quotes),
      ...words,
      settle: group[0].likely ? words.settle : undefined,
    };
  });
  if (problems.length === 0 && check.isMoot?.(cluster)) return NOT_APPLICABLE;
  const overall = problems.length === 0 && check.otherwise?.(topology);
  if (overall) return overall;
  if (problems.length > 0 || topology.machines.all.some((machine) => check.couldShow(machine, cluster)))
    return problems;
  return check.needs === null ? NOT_APPLICABLE : needs(check.needs ?? GET.hostReports);
}

export const machineCheck = <F extends Fault>(check: MachineCheck<F>): Check => ({
  ...check,
  run: (topology, context) => run(check, topology, context),
});
