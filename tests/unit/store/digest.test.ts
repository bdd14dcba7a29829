import { expect, test } from 'vitest';
import type { Evidence, Observation } from '@/lib/evidence/evidence';
import { parseObjects } from '@/lib/parse/kubernetes/objects';
import { analyse } from '@/lib/report/analyse';
import { digestOf } from '@/lib/store/digest';
import { buildCluster, type TestCluster } from '@/tests/support/cluster';
import { observed } from '@/tests/support/diagnose';
import { crashLoop, duplicateVtepMac, goSilent, setFlag } from '@/tests/support/faults';
import { NOW, pod } from '@/tests/support/objects';

type Change = (cluster: TestCluster) => unknown;

function digestAfter(
  change: Change,
  { time = NOW, name = 'a', failed = false, more = [] as Observation[] } = {},
) {
  const cluster = buildCluster();
  change(cluster);
  const origin = { source: 'kubernetes', locator: 'test', time };
  const { observations } = parseObjects(JSON.parse(cluster.dump()).items, { origin, whole: true });
  const state = failed ? 'failed' : 'ok';
  const evidence: Evidence = {
    sources: [{ id: 'kubernetes', kind: 'kubernetes', label: 'API', state, readAt: time, problems: [] }],
    observations: [...observations, ...more],
  };
  return digestOf(evidence, analyse(evidence, { now: new Date(time), name }));
}

const nothing = () => {};
const healthy = digestAfter(nothing);

test.each<[string, Change]>([
  ['a new pod', ({ objects }) => objects.push(pod('default/new', 'worker-1', ['10.244.3.99']))],
  ['pods that are gone', (cluster) => cluster.remove(...cluster.podsOn('worker-1', 'web-'))],
  ['an ordinary pod that crashes', (cluster) => crashLoop(cluster.get('Pod', 'web-1-1'))],
  [
    'a restart count',
    (cluster) => cluster.get('Pod', 'etcd-cp-1').status.containerStatuses[0].restartCount++,
  ],
  ['the order of objects', ({ objects }) => objects.reverse()],
])('%s is no change', (_, change) => {
  expect(digestAfter(change)).toBe(healthy);
});

test.each<[string, Change]>([
  [
    'a node that is gone',
    (cluster) => cluster.remove(cluster.node('worker-5'), ...cluster.podsOn('worker-5')),
  ],
  ['a node that stops reporting', (cluster) => goSilent(cluster.node('worker-1'))],
  ['a cordon', (cluster) => (cluster.node('worker-1').spec.unschedulable = true)],
  ['a flag', (cluster) => setFlag(cluster.get('Pod', 'etcd-cp-1'), 'quota-backend-bytes', '8589934592')],
  ['a finding', (cluster) => duplicateVtepMac(cluster, 'worker-1', 'worker-2')],
])('%s is a change', (_, change) => {
  expect(digestAfter(change)).not.toBe(healthy);
});

test("a source's state is a change; the time and the cluster's name are not", () => {
  const silent: Change = (cluster) => goSilent(cluster.node('worker-1'));
  expect(digestAfter(nothing, { failed: true })).not.toBe(healthy);
  expect(digestAfter(silent, { time: '2026-04-01T00:00:00Z', name: 'b' })).toBe(digestAfter(silent));
});

test("etcd's version is a change, and its size is not", () => {
  const endpoint = 'https://192.168.56.11:2379';
  const withEtcd = (status) =>
    digestAfter(nothing, {
      more: [
        observed('etcdMember', { id: 'a', name: 'cp-1', peerUrls: [], clientUrls: [endpoint] }),
        observed('etcdEndpoint', { endpoint, memberId: 'a', leaderId: 'a', version: '3.6.4', ...status }),
      ],
    });
  expect(withEtcd({ dbSize: 2e6, dbSizeInUse: 1e6 })).toBe(withEtcd({ dbSize: 3e6, dbSizeInUse: 2e6 }));
  expect(withEtcd({ version: '3.6.5' })).not.toBe(withEtcd({}));
});
