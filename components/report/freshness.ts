import type { SourceState } from '@/lib/evidence/evidence';
import type { Report } from '@/lib/report/report';

/** When the facts that stand in for a source of this kind were read; undefined while it is current. */
export const staleSince = ({ sources }: Report, kind: SourceState['kind']): string | undefined =>
  sources.find((source) => source.kind === kind && source.staleSince)?.staleSince;

export const etcdStaleSince = (report: Report): string | undefined =>
  staleSince(report, report.etcd.seenThrough === 'etcd' ? 'etcd' : 'kubernetes');
