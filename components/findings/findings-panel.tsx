import { CheckSummary } from './check-summary';
import { ClusterSummary } from './cluster-summary';
import { FindingList } from './finding-list';
import { NextSteps } from './next-steps';
import { useReport } from '@/components/report/report-context';
import { Notice } from '@/components/ui/notice';

export function FindingsPanel() {
  const { findings, verdict, sources, nodes } = useReport();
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
            <strong className="font-semibold">{none}.</strong> Plumbline compared settings and states; it sent
            no traffic between the nodes.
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
