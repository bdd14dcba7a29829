/** What in a report is worth a message. */
import { CHECKS } from '@/lib/checks/catalogue';
import type { SourceState } from '@/lib/evidence/evidence';
import { faultsOf, type Fault } from '@/lib/report/faults';
import type { Report } from '@/lib/report/report';
import { briefOf, type BriefFinding } from '@/lib/report/verdict';

const COUNTING_DOWN = new Set(CHECKS.flatMap(({ id, countsDown }) => (countsDown ? id : [])));

/** Blindness is no fault of the cluster, and so no finding. Yet silence would pass for health. */
function lostAccess({ id, label, problems }: SourceState, { findings }: Report): BriefFinding {
  const cause = findings.find(
    ({ severity, unconfirmed, evidence }) =>
      severity === 'error' && !unconfirmed && evidence.some(({ origin }) => origin.source === id),
  );
  return {
    id: `source-unreadable:${id}`,
    check: 'source-unreadable',
    severity: 'error',
    title: `${label} cannot be read. ${problems[0]?.message ?? ''}`.trim(),
    nodes: [],
    causedBy: cause?.id ?? null,
  };
}

const isLost = ({ kind, state }: SourceState, { coverage }: Report) =>
  (kind === 'kubernetes' || kind === 'etcd') &&
  (state === 'failed' ||
    (kind === 'kubernetes' && state === 'partial' && coverage?.examined.includes('pods') === false));

export const faultsIn = (report: Report): Fault[] =>
  [
    ...report.findings.filter(({ severity }) => severity !== 'info').map(briefOf),
    ...report.sources.flatMap((source) => (isLost(source, report) ? lostAccess(source, report) : [])),
  ].flatMap(faultsOf);

export const isAlarm = ({ finding: { severity, check, causedBy, muted } }: Fault): boolean =>
  (severity === 'error' || COUNTING_DOWN.has(check)) && causedBy === null && !muted;
