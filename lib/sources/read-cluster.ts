import type { ClusterTarget } from './target';
import { combine, type Evidence } from '@/lib/evidence/evidence';
import type { ExpectedHostFact } from '@/lib/evidence/facts';
import { readEtcd } from '@/lib/sources/etcd/read-etcd';
import { readKubernetes } from '@/lib/sources/kubernetes/read-kubernetes';
import { isPresent } from '@/lib/util/collections';

function settingsEvidence(hosts: ExpectedHostFact[]): Evidence {
  const time = new Date().toISOString();
  const origin = { source: 'settings', locator: 'expectedHosts', time };
  return {
    sources: [
      { id: 'settings', kind: 'settings', label: 'Settings', state: 'ok', readAt: time, problems: [] },
    ],
    observations: [{ kind: 'expectedHost', origin, whole: true, facts: hosts }],
  };
}

/** All but the Kubernetes API. Never throws. */
export async function readOtherSources({ etcd, expectedHosts }: ClusterTarget): Promise<Evidence> {
  const parts = [
    etcd && (await readEtcd(etcd)),
    expectedHosts.length > 0 ? settingsEvidence(expectedHosts) : null,
  ];
  return combine(parts.filter(isPresent));
}

/** Never throws: a source that cannot be read says why in its state, and the others still count. */
export async function readCluster(target: ClusterTarget): Promise<Evidence> {
  const { kubernetes } = target;
  const parts = await Promise.all([kubernetes && readKubernetes(kubernetes), readOtherSources(target)]);
  return combine(parts.filter(isPresent));
}
