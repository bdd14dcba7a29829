import { Clusters } from './clusters';
import { Diagnoses } from './diagnoses';
import { Examples } from './examples';
import { ImportSnapshot } from './import-snapshot';
import { CollectOptions } from '@/components/evidence/collect-options';
import { EvidenceForm } from '@/components/evidence/evidence-form';
import { TextPage } from '@/components/shell/top-bar';
import { Command } from '@/components/ui/command';
import { ForOperators } from '@/components/ui/role';
import { Card, Section } from '@/components/ui/section';
import type { ClusterSummary } from '@/lib/server/api-types';

const DUMP = 'kubectl get nodes,pods,daemonsets,configmaps -A -o json > cluster.json';

function Connect() {
  return (
    <Card title="Connect a cluster" aside="No cluster is connected yet">
      <p className="text-muted">
        Plumbline found no kubeconfig in <code>KUBECONFIG</code> or <code>~/.kube/config</code>. Stop it, and
        start it with one. It only reads, and the file stays on the server.
      </p>
      <Command text="npm start -- --kubeconfig /path/to/kubeconfig" />
      <p className="text-xs text-muted">
        From an installed package: <code>plumbline serve --kubeconfig FILE</code>. kubeadm keeps its file in{' '}
        <code>/etc/kubernetes/admin.conf</code>, and k3s in <code>/etc/rancher/k3s/k3s.yaml</code>.
      </p>
    </Card>
  );
}

export function StartPage({ clusters }: { clusters: ClusterSummary[] }) {
  return (
    <TextPage isStart>
      <header className="space-y-1">
        <h1 className="text-2xl font-semibold tracking-tight">Find out what is wrong</h1>
        <p className="text-[15px] text-muted">
          Plumbline maps a Kubernetes cluster, and says which node is misconfigured, why, and how to fix it.
        </p>
      </header>
      <ForOperators>
        <Card title="Add evidence" aside="Needs no access to the cluster">
          <EvidenceForm />
          <details className="border-t pt-3">
            <summary className="text-[13px] font-medium">Nothing to paste yet? Collect it</summary>
            <div className="space-y-4 pt-3 text-[13px]">
              <Section title="From the Kubernetes API">
                <Command text={DUMP} />
              </Section>
              <CollectOptions />
            </div>
          </details>
        </Card>
      </ForOperators>
      {clusters.length > 0 ? <Clusters clusters={clusters} /> : <Connect />}
      <Diagnoses />
      <ForOperators>
        <ImportSnapshot />
      </ForOperators>
      <Card title="Look at an example" aside="Captured from a test lab">
        <Examples />
      </Card>
    </TextPage>
  );
}
