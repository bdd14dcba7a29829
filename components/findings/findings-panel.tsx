import { CheckSummary } from './check-summary';
import { ClusterSummary } from './cluster-summary';
import { FindingList } from './finding-list';
import { NextSteps } from './next-steps';
import { useReport } from '@/components/report/report-context';
import { Notice } from '@/components/ui/notice';
import type { Report } from '@/lib/report/report';
import { count, formatNumber } from '@/lib/util/words';

/** How far an all-clear reaches: a host's fault can leave every Node Ready. */
function basisOf({ nodes, links }: Report): string {
  const reported = nodes.filter(({ hostEvidence }) => hostEvidence).length;
  if (reported === 0)
    return 'No host has reported, so firewalls, routes and kernel settings are unseen, and no link is measured.';
  const isMeasured = links?.measurements.some(({ outcome }) => outcome === 'passed');
  const hosts = `Evidence came from ${formatNumber(reported)} of ${count(nodes.length, 'host')}`;
  return `${hosts}, ${isMeasured ? 'with pings between them' : 'but no link is measured'}.`;
}

export function FindingsPanel() {
  const report = useReport();
  const { findings, verdict, sources, nodes } = report;
  const unmuted = findings.filter(({ muted }) => !muted);
  const none = findings.length > 0 ? 'No findings besides the muted' : 'No findings';
  // With the API down and no word from any host, the findings can say little more than that.
  const isBlind =
    sources.some(({ kind, state }) => kind === 'kubernetes' && state === 'failed') &&
    nodes.every(({ hostEvidence }) => !hostEvidence);
  return (
    <>
      {unmuted.length === 0 &&
        (verdict.level === 'ok' ? (
          <Notice tone="ok">
            <strong className="font-semibold">{none}.</strong> {basisOf(report)}
          </Notice>
        ) : (
          <Notice tone="unknown">{none}, but not everything could be read, so a fault may be unseen.</Notice>
        ))}
      {isBlind && <NextSteps />}
      <FindingList findings={findings} />
      {!isBlind && <NextSteps />}
      {unmuted.every(({ severity }) => severity === 'info') && <ClusterSummary />}
      <CheckSummary />
    </>
  );
}
