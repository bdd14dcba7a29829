import type { Severity } from '@/lib/checks/finding';
import { endedAmong, faultsOf, regrouped, without, type Fault } from '@/lib/report/faults';
import type { BriefFinding, Gist } from '@/lib/report/verdict';

/** A finding whose state changed with a snapshot. Symptoms are left out. */
export interface FindingEvent {
  id: string;
  severity: Severity;
  title: string;
}

export type FindingEvents = Record<'appeared' | 'unconfirmed' | 'cleared' | 'dismissed', FindingEvent[]>;

const isCause = ({ finding }: Fault) => finding.causedBy === null;
const isUnconfirmed = ({ finding }: Fault) => finding.unconfirmed !== undefined;

const eventOf = ({ id, severity, title }: BriefFinding): FindingEvent => ({ id, severity, title });

/** A finding that a new cause now explains is still there, and so has not cleared. */
export function eventsBetween(before: Gist, after: Gist): FindingEvents {
  const [was, is] = [before.findings.flatMap(faultsOf), after.findings.flatMap(faultsOf)];
  const events = (faults: Fault[], partly: 'new' | 'only') =>
    regrouped(faults.filter(isCause), partly).map(eventOf);
  const dismissed = new Set(after.dismissed);
  const ended = endedAmong(was, is);
  return {
    appeared: events(without(is, was.filter(isCause)), 'new'),
    unconfirmed: events(without(is.filter(isUnconfirmed), was.filter(isUnconfirmed)), 'only'),
    cleared: events(
      ended.filter(({ key }) => !dismissed.has(key)),
      'only',
    ),
    dismissed: events(
      ended.filter(({ key }) => dismissed.has(key)),
      'only',
    ),
  };
}
