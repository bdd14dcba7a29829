import { CheckSummary } from './check-summary';
import { ClusterSummary } from './cluster-summary';
import { FindingList } from './finding-list';
import { useReport } from '@/components/report/report-context';
import { Notice } from '@/components/ui/notice';

export function FindingsPanel() {
  const { findings, verdict } = useReport();
  return (
    <>
      {findings.length === 0 &&
        (verdict.level === 'ok' ? (
          <Notice tone="ok">
            <strong className="font-semibold">No findings.</strong> Plumbline compared settings and states; it
            sent no traffic between the nodes.
          </Notice>
        ) : (
          <Notice tone="unknown">
            No findings, but not everything could be read, so a fault may be unseen.
          </Notice>
        ))}
      <FindingList findings={findings} />
      {findings.every(({ severity }) => severity === 'info') && <ClusterSummary />}
      <CheckSummary />
    </>
  );
}
