/** A check of the control plane, which judges the masters together. */
import { GET } from '@/lib/fixes/commands';
import type { Topology } from '@/lib/topology/topology';
import { needs, NOT_APPLICABLE, type Check, type CheckContext, type Problem } from './check';

interface ControlPlaneCheck extends Omit<Check, 'run' | 'family'> {
  /** None applies to a provider's control plane. */
  appliesTo?(topology: Topology): boolean;
  find(topology: Topology, context: CheckContext): Problem[];
  /** Missing evidence is never a pass: truthy when this would have shown the fault. */
  couldShow(topology: Topology): unknown;
  /** Otherwise, the command whose output would. Default: host reports. */
  needs?: string;
}

export const controlPlaneCheck = (check: ControlPlaneCheck): Check => ({
  ...check,
  family: 'control-plane',
  run(topology, context) {
    if (topology.install.managedBy || check.appliesTo?.(topology) === false) return NOT_APPLICABLE;
    const problems = check.find(topology, context);
    return problems.length > 0 || check.couldShow(topology)
      ? problems
      : needs(check.needs ?? GET.hostReports);
  },
});
