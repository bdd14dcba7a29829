import type { Severity } from '@/lib/checks/finding';
import type { Report } from '@/lib/report/report';

/** A finding that appeared or cleared with a snapshot. Symptoms are left out. */
export interface FindingEvent {
  id: string;
  severity: Severity;
  title: string;
}

/** What is kept of a finding beside the blobs. */
export interface FindingMark extends FindingEvent {
  symptom: boolean;
}

export const marksOf = ({ findings }: Report): FindingMark[] =>
  findings.map(({ id, severity, title, causedBy }) => ({ id, severity, title, symptom: causedBy !== null }));

const causesIn = (marks: FindingMark[]): FindingEvent[] =>
  marks.flatMap(({ symptom, ...event }) => (symptom ? [] : event));

function without(events: FindingEvent[], others: FindingEvent[]): FindingEvent[] {
  const ids = new Set(others.map(({ id }) => id));
  return events.filter(({ id }) => !ids.has(id));
}

/** A finding that a new cause now explains is still there, and so has not cleared. */
export const eventsBetween = (before: FindingMark[], after: FindingMark[]) => ({
  appeared: without(causesIn(after), causesIn(before)),
  cleared: without(causesIn(before), after),
});
