import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startApiLab, type ApiLab } from '@/tests/lab/api-lab';
import { plumbline } from '@/tests/lab/cli';
import { eventually, startEtcdLab } from '@/tests/lab/etcd-lab';
import { seed } from '@/tests/lab/seed';
import { startServer } from '@/tests/lab/server';
import { buildCluster } from '@/tests/support/cluster';
import { alarms } from '@/tests/support/diagnose';
import { crashLoop } from '@/tests/support/faults';
import { pod } from '@/tests/support/objects';

// `big` has three members and Nodes, `small` has one member. The tests break them in order.
let big: ApiLab;
let small: ApiLab;

beforeAll(async () => {
  [big, small] = await Promise.all([startApiLab({ members: 3 }), startApiLab()]);
  const cluster = buildCluster({ masters: 3, workers: 1 });
  crashLoop(cluster.get('Pod', 'etcd-cp-3'));
  // A new Node without an ordinary pod would count as still joining.
  await seed(big, [...cluster.objects, pod('default/web', 'cp-3', ['10.244.2.9'])]);
}, 180_000);

afterAll(() => Promise.all([big?.down(), small?.down()]));

const diagnose = async (env: Record<string, string>) =>
  JSON.parse((await plumbline(['diagnose', '--format', 'json'], { env })).stdout);
const sourceOf = (report, id = 'etcd') => report.sources.find((source) => source.id === id);
const membersOf = (report) => report.etcd.members.map(({ name }) => name);
const crossed = () => ({ ...small.env, KUBECONFIG: big.kubeconfig });

async function serve(env: Record<string, string>, args: string[] = []) {
  const server = await startServer({ env, args });
  onTestFinished(async () => void (await server.stop()));
  const refresh = async () => (await server.fetch('/api/v1/clusters/lab/refresh', { method: 'POST' })).json();
  return { ...server, refresh };
}

describe('whose etcd it is', () => {
  test("another cluster's is refused, and hides nothing", async () => {
    const report = await diagnose(crossed());
    expect(sourceOf(report)).toMatchObject({ state: 'failed', problems: [{ code: 'other-cluster' }] });
    expect(sourceOf(report).problems[0].message).toContain(small.etcd.endpoints[0]);
    expect(membersOf(report)).toEqual(['cp-1', 'cp-2', 'cp-3']);
    expect(alarms(report)).toContain('error etcd-member-unreachable cp-3');

    const reversed = await diagnose({ ...big.env, KUBECONFIG: small.kubeconfig });
    expect([sourceOf(reversed).state, membersOf(reversed)]).toEqual(['failed', []]);
  });

  test("the cluster's own is read while it is written to, though no Node has its names or addresses", async () => {
    let isWriting = true;
    const writing = (async () => {
      while (isWriting) await big.etcdctl('put', 'churn', 'x');
    })();
    const reports = await Promise.all([diagnose(big.env), diagnose(big.env)]);
    isWriting = false;
    await writing;
    for (const report of reports)
      expect([sourceOf(report).state, membersOf(report)]).toEqual(['ok', ['etcd1', 'etcd2', 'etcd3']]);
  });

  test("another cluster's endpoint among its own is refused alone", async () => {
    const stranger = await startEtcdLab({ tls: false });
    onTestFinished(stranger.down);
    const endpoints = [...stranger.target.endpoints, big.etcd.endpoints[0]].join();
    const report = await diagnose({ ...big.env, ETCDCTL_ENDPOINTS: endpoints });
    expect(sourceOf(report)).toMatchObject({ state: 'partial', problems: [{ code: 'other-cluster' }] });
    expect([membersOf(report), report.etcd.outsiders]).toEqual([['etcd1', 'etcd2', 'etcd3'], []]);
  });
});

describe('a dead etcd', () => {
  test.each([
    ['frozen', () => small.freeze('etcd1')],
    ['stopped', () => small.stop('etcd1')],
  ])(
    'is an error when it is %s, with or without its certificate',
    async (_how, breakIt) => {
      await breakIt();
      const reports = await Promise.all([diagnose({ KUBECONFIG: small.kubeconfig }), diagnose(small.env)]);
      for (const report of reports) {
        expect(alarms(report)).toEqual(['error etcd-quorum-lost']);
        expect(report.verdict).toEqual({ level: 'error', text: expect.stringContaining('etcd') });
        expect(sourceOf(report, 'kubernetes').problems).toMatchObject([
          { message: expect.stringContaining('cannot use its etcd') },
        ]);
        expect(JSON.stringify(sourceOf(report, 'kubernetes'))).not.toContain('firewall');
      }
    },
    60_000,
  );
});

test('an API outage stands apart from one member that is down, and a refusal outlasts it and a restart', async () => {
  const stranger = await startEtcdLab({ tls: false });
  onTestFinished(stranger.down);
  const env = { KUBECONFIG: big.kubeconfig, ETCDCTL_ENDPOINTS: stranger.target.endpoints.join() };
  const dataDir = ['--data-dir', big.file('plumbline')];
  const [own, misled] = await Promise.all([serve(big.env), serve(env, dataDir)]);
  const refused = await misled.refresh();
  await misled.stop();
  await own.refresh();

  await big.stop('etcd2');
  await big.stop('apiserver');
  await eventually(async () =>
    expect(alarms(await own.refresh())).toEqual(
      expect.arrayContaining([
        'error apiserver-unreachable',
        expect.stringMatching(/error etcd-member-unreachable etcd2/),
      ]),
    ),
  );

  expect(sourceOf(refused).state).toBe('failed');
  const restarted = await serve(env, dataDir);
  const report = await restarted.refresh();
  expect(sourceOf(report)).toMatchObject({ state: 'failed', problems: [{ code: 'other-cluster' }] });
  expect(membersOf(report)).toEqual(['cp-1', 'cp-2', 'cp-3']);
  const stored = await restarted.fetch(`/api/v1/snapshots/${report.snapshot.id}/export?format=json`);
  expect(await stored.text()).not.toContain(stranger.peerUrl(1));
}, 120_000);
