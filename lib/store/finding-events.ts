import type { Severity } from '@/lib/checks/finding';
import { faultsOf, regrouped, without } from '@/lib/report/faults';
import type { BriefFinding } from '@/lib/report/verdict';

/** A finding that appeared or cleared with a snapshot. Symptoms are left out. */
export interface FindingEvent {
  id: string;
  severity: Severity;
  title: string;
}

const causesIn = (findings: BriefFinding[]) =>
  findings.filter(({ causedBy }) => causedBy === null).flatMap(faultsOf);

const eventOf = ({ id, severity, title }: BriefFinding): FindingEvent => ({ id, severity, title });

/** A finding that a new cause now explains is still there, and so has not cleared. */
export const eventsBetween = (before: BriefFinding[], after: BriefFinding[]) => ({
  appeared: regrouped(without(causesIn(after), causesIn(before)), 'new').map(eventOf),
  cleared: regrouped(without(causesIn(before), after.flatMap(faultsOf)), 'only').map(eventOf),
});
