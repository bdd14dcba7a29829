import { describe, expect, it } from 'vitest';
import { clusterReadiness } from '@/lib/join/cluster-readiness';
import { buildTopology } from '@/lib/topology/topology';
import { observed } from '@/tests/support/diagnose';
import { goSilent, setFlag } from '@/tests/support/faults';
import {
  ALL_UP,
  apiFails,
  endpoints,
  failing,
  members,
  toK3s,
  unstarted,
  up,
} from '@/tests/unit/checks/etcd/evidence';
import {
  atVersion,
  clusterInfo,
  deleteNode,
  editKubeadmConfig,
  MASTER,
  sceneOf,
  unmetIn,
  type Scene,
} from './scene';

const readiness = (scene: Scene) => clusterReadiness(sceneOf(scene));

/** The test cluster's eight nodes fill a /21. */
const fillRange = (cluster) =>
  cluster
    .all('Pod', 'kube-controller-manager')
    .forEach((pod) => setFlag(pod, 'cluster-cidr', '10.244.0.0/21'));
const FIRST_MASTER = clusterInfo({ endpoint: '192.168.56.11:6443' });
const NO_ENDPOINT = {
  change: (cluster) => editKubeadmConfig(cluster, /controlPlaneEndpoint.*\n/, ''),
  setup: FIRST_MASTER,
};
const THIRD_DOWN = [members(1, 2, 3), endpoints(up(1), up(2), failing(3))];
const THIRD_REMOVED = [members(1, 2), THIRD_DOWN[1]];
const SUCCESSOR = { ...MASTER, name: 'cp-3', address: '192.168.56.13', replaces: 'cp-3' };
const EVEN = 'warning quorum etcd-even-member-count';

describe('cluster readiness', () => {
  it.each<[string, Scene, string[]]>([
    ['a healthy cluster', {}, []],
    ['a name in use', { newcomer: { name: 'worker-1' } }, ['failed name duplicate-hostname']],
    [
      'an address in use',
      { newcomer: { address: '192.168.56.21' } },
      ['failed address duplicate-internal-ip'],
    ],
    [
      'an address among the pods',
      { newcomer: { address: '10.244.9.9' } },
      ['warning address pod-cidr-overlaps-host-network'],
    ],
    [
      'a machine that is only expected',
      { more: [observed('expectedHost', { name: 'new-1', address: '192.168.56.40', roles: [] })] },
      [],
    ],
    ['a full range under flannel', { change: fillRange }, ['failed pod-range cluster-cidr-exhausted']],
    ['one block left', { change: fillRange, shape: { workers: 4 } }, []],
    ['a full range under Calico', { change: fillRange, shape: { cni: 'calico' } }, []],
    ['a full range under Cilium', { change: fillRange, shape: { cni: 'cilium' } }, []],
    [
      'no cluster-info',
      { setup: { clusterInfo: null } },
      ['failed cluster-info join-cluster-info-missing', 'unknown endpoint'],
    ],
    [
      'a closed cluster-info',
      { setup: clusterInfo({ anonymous: false }) },
      ['failed cluster-info join-cluster-info-closed'],
    ],
    [
      'an unread setup',
      { setup: { clusterInfo: undefined, missingBindings: undefined } },
      ['unknown cluster-info', 'unknown endpoint', 'unknown bindings'],
    ],
    [
      'an endpoint that is gone',
      { setup: clusterInfo({ endpoint: '192.168.56.99:6443' }) },
      ['failed endpoint join-endpoint-stale'],
    ],
    [
      'an endpoint that bypasses the balancer',
      { setup: FIRST_MASTER },
      ['warning endpoint join-endpoint-stale'],
    ],
    ["an only master's own endpoint", NO_ENDPOINT, []],
    [
      'no right to ask',
      { setup: { missingBindings: ['kubeadm:kubelet-bootstrap'] } },
      ['failed bindings join-binding-missing'],
    ],
    [
      'approval by hand',
      { setup: { missingBindings: ['kubeadm:node-autoapprove-bootstrap'] } },
      ['warning bindings join-binding-missing'],
    ],
    ['another method', { newcomer: { method: 'k3s' } }, ['warning control-plane join-method-differs']],
    [
      'k3s, which has no cluster-info',
      { newcomer: { method: 'k3s' }, change: toK3s, setup: { clusterInfo: null } },
      [],
    ],
    [
      'a managed control plane',
      { shape: { masters: 0 }, change: atVersion('v1.29.3-eks-adc7111') },
      ['failed control-plane join-managed-control-plane'],
    ],
    [
      'an API that is away',
      { more: [apiFails('refused')] },
      ['failed control-plane apiserver-unreachable', 'unknown name', 'unknown address', 'unknown pod-range'],
    ],
    ['a worker beside a dead member', { more: THIRD_DOWN }, []],
    ['a fourth master', { newcomer: MASTER, more: ALL_UP }, [EVEN]],
    ['a master, with etcd unread', { newcomer: MASTER, shape: { masters: 2 } }, ['unknown etcd']],
    [
      'a master, with no endpoint',
      { newcomer: MASTER, more: ALL_UP, ...NO_ENDPOINT },
      ['failed control-plane-endpoint no-control-plane-endpoint', EVEN],
    ],
    [
      'a master beside a dead member',
      { newcomer: MASTER, more: THIRD_DOWN },
      ['failed etcd etcd-member-unreachable', EVEN],
    ],
    [
      'a master beside a stale member',
      { newcomer: SUCCESSOR, more: THIRD_DOWN, change: deleteNode('cp-3') },
      ['failed etcd etcd-stale-member etcd-member-unreachable'],
    ],
    [
      'a master beside an unstarted learner',
      { newcomer: MASTER, more: [members(1, 2, 3, unstarted(5, { learner: true })), ALL_UP[1]] },
      ['failed etcd etcd-unstarted-member', EVEN],
    ],
    [
      'a successor, too soon',
      { newcomer: SUCCESSOR, more: THIRD_REMOVED, change: (cluster) => goSilent(cluster.node('cp-3')) },
      ['failed name duplicate-hostname', 'failed address duplicate-internal-ip'],
    ],
    [
      'a successor, once the dead master is removed',
      { newcomer: SUCCESSOR, more: THIRD_REMOVED, change: deleteNode('cp-3') },
      [],
    ],
    [
      'a second k3s server on SQLite',
      {
        newcomer: { ...MASTER, method: 'k3s' },
        shape: { masters: 1 },
        change: (cluster) => toK3s(cluster, { etcd: false }),
      },
      ['failed etcd join-no-etcd'],
    ],
  ])('%s', (_, scene, expected) => {
    expect(unmetIn(readiness(scene))).toEqual(expected);
  });

  it('meets nothing without evidence', () => {
    const { newcomer } = sceneOf({ newcomer: MASTER });
    const topology = buildTopology({ sources: [], observations: [] });
    const { requirements } = clusterReadiness({ newcomer, topology, findings: [], setup: { unread: [] } });
    expect(new Set(requirements.map(({ state }) => state))).toEqual(new Set(['unknown']));
  });

  it('gives the quorum before and after, for a master only', () => {
    expect(readiness({ newcomer: MASTER, shape: { masters: 2 } }).quorum).toMatchObject({
      before: { voters: 2, needed: 2, survives: 0 },
      after: { voters: 3, needed: 2, survives: 1 },
    });
    expect(readiness({}).quorum).toBeNull();
  });

  it('offers to delete only a worker that is not Ready', () => {
    const fixFor = (name: string, isDead: boolean) =>
      JSON.stringify(
        readiness({ newcomer: { name }, change: (cluster) => isDead && goSilent(cluster.node(name)) }),
      );
    expect(fixFor('worker-1', true)).toContain('kubectl delete node worker-1');
    expect(fixFor('worker-1', false)).not.toContain('kubectl delete');
    expect(fixFor('cp-2', true)).not.toContain('kubectl delete');
  });
});
