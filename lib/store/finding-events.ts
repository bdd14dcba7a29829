import type { Severity } from '@/lib/checks/finding';
import type { BriefFinding } from '@/lib/report/verdict';

/** A finding that appeared or cleared with a snapshot. Symptoms are left out. */
export interface FindingEvent {
  id: string;
  severity: Severity;
  title: string;
}

const causesIn = (findings: BriefFinding[]): FindingEvent[] =>
  findings.flatMap(({ id, severity, title, causedBy }) => (causedBy === null ? { id, severity, title } : []));

function without(events: FindingEvent[], others: FindingEvent[]): FindingEvent[] {
  const ids = new Set(others.map(({ id }) => id));
  return events.filter(({ id }) => !ids.has(id));
}

/** A finding that a new cause now explains is still there, and so has not cleared. */
export const eventsBetween = (before: BriefFinding[], after: BriefFinding[]) => ({
  appeared: without(causesIn(after), causesIn(before)),
  cleared: without(causesIn(before), after),
});
