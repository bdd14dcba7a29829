import type { AddedSummary } from './api-types';
import type { Report } from '@/lib/report/report';
import type { LinkEvidence } from '@/lib/topology/links/link-evidence';
import { unique } from '@/lib/util/collections';

const NO_LINKS: LinkEvidence = {
  measurements: [],
  stale: [],
  compared: { route: [], neighbour: [], fdb: [], port: [], mtu: [] },
  differences: [],
};

/** A stale report is out of the evidence, so the analysis cannot know that an agent has fallen silent. */
export function withStaleAgents(report: Report, added: AddedSummary[]): Report {
  const links = report.links ?? NO_LINKS;
  const probedOtherwise = new Set(links.measurements.map(({ from }) => from));
  const silent = added.flatMap(({ kind, stale, host }) =>
    kind === 'agent-report' && stale && host && !probedOtherwise.has(host) ? host : [],
  );
  if (silent.length === 0) return report;
  return { ...report, links: { ...links, stale: unique([...links.stale, ...silent]) } };
}
