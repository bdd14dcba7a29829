import { quorumState } from '@/components/etcd/etcd-words';
import { STATUSES } from '@/components/nodes/node-state';
import { useReport } from '@/components/report/report-context';
import { Card, Facts } from '@/components/ui/section';
import { distinctNodes } from '@/lib/report/report';
import { groupBy, isPresent, sum, unique } from '@/lib/util/collections';
import { compareNames, formatNumber, list } from '@/lib/util/words';

/** What Plumbline understood of the cluster, so that a quiet report can be judged too. */
export function ClusterSummary() {
  const { cluster, nodes, network, etcd } = useReport();
  if (nodes.length === 0) return null;
  const statuses = [...groupBy(distinctNodes(nodes), ({ status }) => status)].map(
    ([status, some]) => `${formatNumber(some.length)} ${STATUSES[status].word.toLowerCase()}`,
  );
  const pods = nodes.map((node) => node.pods).filter(isPresent);
  const kubelets = unique(nodes.map((node) => node.kubeletVersion).filter(isPresent)).sort(compareNames);
  return (
    <Card title="What was read">
      <Facts
        rows={[
          ['Machines', statuses.join(', ')],
          ['Control plane', cluster.managedBy ? `run by ${cluster.managedBy}` : cluster.apiEndpoint],
          ['etcd', etcd.quorum && quorumState(etcd.quorum).text],
          ['Kubelets', list(kubelets)],
          ['Pods', pods.length > 0 && formatNumber(sum(pods))],
          ['Network', network.summary],
          ['Pod ranges', list(network.podRanges)],
          ['Services', list(network.serviceRanges)],
          ['Hosts', list(network.hostSubnets)],
        ]}
      />
    </Card>
  );
}
