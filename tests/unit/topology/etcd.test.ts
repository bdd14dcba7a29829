import { describe, expect, test } from 'vitest';
import { diagnose, observed, reportOn } from '@/tests/support/diagnose';
import { goSilent, setCondition } from '@/tests/support/faults';
import { node } from '@/tests/support/objects';
import {
  apiSays,
  endpoints,
  failing,
  member,
  members,
  toK3s,
  unchanged,
  up,
  urlOf,
} from '@/tests/unit/checks/etcd/evidence';

const states = ({ etcd }) => etcd.members.map(({ machine, state }) => `${machine} ${state}`);

describe('without etcd credentials', () => {
  test("kubeadm's static pods are the members, with the settings that would read them", () => {
    const report = diagnose(unchanged, {}, apiSays(true));
    expect(states(report)).toEqual(['cp-1 healthy', 'cp-2 healthy', 'cp-3 healthy']);
    expect(report.etcd).toMatchObject({
      layout: 'stacked',
      seenThrough: 'api',
      quorum: { voters: 3, held: true, survives: 1 },
      suggested: { endpoints: [1, 2, 3].map((n) => urlOf(n)), caFile: '/etc/kubernetes/pki/etcd/ca.crt' },
    });
  });

  test("a silent Node makes its pod's readiness stale", () => {
    const report = diagnose((cluster) => goSilent(cluster.node('cp-2')));
    expect(states(report)[1]).toBe('cp-2 unknown');
    expect(report.etcd.quorum).toMatchObject({ held: true, survives: null });
  });

  test("the API server's endpoints are machines of their own, and give no quorum", () => {
    const report = diagnose(unchanged, { stackedEtcd: false });
    expect(states(report)).toEqual([5, 6, 7].map((host) => `192.168.56.${host} unknown`));
    expect(report.etcd).toMatchObject({ layout: 'external', quorum: null });
  });

  test("k3s's roles and conditions give members and learners", () => {
    const { etcd } = diagnose((cluster) => {
      toK3s(cluster);
      setCondition(cluster.node('cp-1'), 'EtcdIsVoter', 'True', 'MemberNotLearner');
      setCondition(cluster.node('cp-3'), 'EtcdIsVoter', 'False', 'MemberIsLearner');
    });
    expect(etcd.members).toMatchObject([
      { name: 'cp-1-5f2a9c1b', state: 'healthy' },
      { state: 'unknown' },
      { learner: true },
    ]);
    expect(etcd.suggested?.caFile).toBe('/var/lib/rancher/k3s/server/tls/etcd/server-ca.crt');
  });

  test('k3s on SQLite and a managed control plane are asked for nothing', () => {
    const sqlite = diagnose((cluster) => toK3s(cluster, { etcd: false }), { masters: 1 });
    expect(sqlite.etcd).toMatchObject({ layout: 'none', members: [], suggested: null });
    const eks = reportOn([node({ name: 'w', ip: '10.0.0.1', podCidrs: [], version: 'v1.30.4-eks-a737599' })]);
    expect(eks.etcd).toMatchObject({ layout: 'managed', members: [], suggested: null });
  });
});

describe("a member's machine", () => {
  test('is the Node with its address, whatever the member is called', () => {
    const report = diagnose(unchanged, {}, members(...[1, 2, 3].map((n) => member(n, { name: `etcd${n}` }))));
    expect(report.etcd.members.map(({ machine }) => machine)).toEqual(['cp-1', 'cp-2', 'cp-3']);
    expect(report.nodes).toHaveLength(8);
  });

  test('is where it answered, for an unnamed member that advertises only loopback', () => {
    const urls = { peerUrls: ['http://localhost:2380'], clientUrls: ['http://localhost:2379'] };
    const list = members(member(1, { name: 'default', ...urls }));
    expect(states(diagnose(unchanged, { masters: 1 }, list, endpoints(up(1))))).toEqual(['cp-1 healthy']);
  });

  test('is its own for each of several unnamed members', () => {
    const list = members(...[1, 2, 3].map((n) => member(n, { name: 'default' })));
    expect(reportOn([], list).nodes).toHaveLength(3);
  });
});

describe('a failed endpoint under another name', () => {
  const named = (host: string) => failing(2, 'refused', `https://${host}:2379`);

  test.each([
    ["the member's own name", named('cp-2.example.org')],
    ['a name that resolves to its address', { ...named('db.example.org'), addresses: ['192.168.56.12'] }],
  ])('is matched by %s', (_clue, endpoint) => {
    expect(states(reportOn([], members(1, 2, 3), endpoints(up(1), endpoint)))).toEqual([
      'cp-1 healthy',
      'cp-2 down',
      'cp-3 unknown',
    ]);
  });

  test('is matched by elimination only when all the others answered under such names', () => {
    const renamed = (n: number) => up(n, { endpoint: `https://db${n}.example.org:2379` });
    const second = (...dialled) => states(reportOn([], members(1, 2, 3), endpoints(...dialled)))[1];
    expect(second(renamed(1), named('db2.example.org'), renamed(3))).toBe('cp-2 down');
    expect(second(renamed(1), named('db2.example.org'))).toBe('cp-2 unknown');
    expect(second(up(1), named('db2.example.org'), up(3))).toBe('cp-2 unknown');
  });
});

test('a pasted status names the leader without any endpoint', () => {
  const { etcd } = reportOn([], members(1, member(2, { leader: true }), 3), observed('etcdAlarm'));
  expect(etcd.members.map(({ leader }) => leader)).toEqual([false, true, false]);
  expect(etcd.quorum).toMatchObject({ voters: 3, held: null, survives: null });
});
