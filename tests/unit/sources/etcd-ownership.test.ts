import { expect, test } from 'vitest';
import { etcdFlags } from '@/lib/report/etcd-flags';
import { parseObjects } from '@/lib/parse/kubernetes/objects';
import { withStandIns } from '@/lib/server/stand-in';
import { ownEtcdOnly } from '@/lib/sources/etcd/ownership';
import { buildCluster } from '@/tests/support/cluster';
import { observed } from '@/tests/support/diagnose';
import { NOW } from '@/tests/support/objects';
import { failing, member, up } from '../checks/etcd/evidence';

const origin = { source: 'etcd', locator: 'test', time: NOW };
const source = { id: 'etcd', kind: 'etcd', label: 'etcd', state: 'ok', readAt: NOW, problems: [] };
const NO_API = { sources: [], observations: [] };

const AGREES = { agrees: true, etcd: 900n, api: 900n };
const BEHIND = { agrees: false, etcd: 20n, api: 900n };
const AHEAD = { agrees: false, etcd: 5000n, api: 900n };

function apiOf(shape = {}) {
  const objects = JSON.parse(JSON.stringify(buildCluster(shape).objects));
  const { observations } = parseObjects(objects, {
    origin: { ...origin, source: 'kubernetes' },
    whole: true,
  });
  return { sources: [], observations };
}

/** A cluster of one member. Those from 1 to 3 are at the addresses of the API's masters. */
const etcdAt = (n: number, clusterId: string, endpoint?: string) => [
  observed('etcdEndpoint', up(n, { clusterId, ...(endpoint && { endpoint }) })),
  observed('etcdMember', member(n, { clusterId })),
];

function judge(observations, comparisons, api = apiOf(), before = []) {
  const evidence = { sources: [source], observations: observations.map((seen) => ({ ...seen, origin })) };
  const read = { evidence, comparisons: new Map(Object.entries(comparisons)), keysFrom: 'c1' };
  return ownEtcdOnly(read, api, async () => before);
}

const TUNNEL = 'https://127.0.0.1:12379';
const lease = observed('flannelLease', {
  store: 'etcd-v3',
  prefix: '/coreos.com/network',
  subnets: ['10.244.1.0/24'],
  publicIp: '192.168.56.11',
});

test.each([
  ['one that agrees, wherever it is', 'ok', etcdAt(70, 'c1'), { c1: AGREES }],
  ['one that was restored under a running API server', 'ok', etcdAt(1, 'c1'), { c1: BEHIND }],
  ['a master that has split off', 'ok', [...etcdAt(1, 'c1'), ...etcdAt(2, 'c2')], { c1: AGREES, c2: AHEAD }],
  ["the cluster's own without quorum", 'ok', etcdAt(1, 'c1', TUNNEL), {}],
  ['a twin with the same names and addresses', 'failed', etcdAt(1, 'c1', TUNNEL), { c1: BEHIND }],
  ['a twin at the very address', 'failed', etcdAt(1, 'c1'), { c1: AHEAD }],
  ["a twin's flannel, where flannel uses the API", 'failed', [...etcdAt(70, 'c1'), lease], { c1: AHEAD }],
  ['a stranger without quorum', 'failed', etcdAt(70, 'c1'), {}],
])('%s is %s', async (_what, state, observations, comparisons) => {
  const judged = await judge(observations, comparisons);
  expect(judged.sources[0].state).toBe(state);
  expect(judged.observations).toHaveLength(state === 'ok' ? observations.length : 0);
});

test("flannel's own etcd is read", async () => {
  const api = {
    sources: [],
    observations: [observed('node', { name: 'cp-1', internalIps: ['192.168.56.11'] })],
  };
  expect((await judge([...etcdAt(70, 'c1'), lease], { c1: BEHIND }, api)).sources[0].state).toBe('ok');
});

test('a refusal stands while the API is down, for that etcd alone, and ends when the revisions agree', async () => {
  const refusals = (await judge(etcdAt(70, 'c1'), { c1: AHEAD })).sources[0].problems;
  const kept = async (observations, comparisons = {}) =>
    (await judge(observations, comparisons, NO_API, refusals)).observations.length;
  expect(await kept(etcdAt(70, 'c1'))).toBe(0);
  expect(await kept([observed('etcdEndpoint', failing(70))])).toBe(0);
  expect(await kept([observed('etcdEndpoint', failing(1))])).toBe(1);
  expect(await kept(etcdAt(70, 'c2'))).toBe(2);
  expect(await kept(etcdAt(70, 'c1'), { c1: AGREES })).toBe(2);
});

test('what a refused etcd said before it was found out stands in for nothing', async () => {
  const fresh = await judge(etcdAt(70, 'c1'), { c1: AHEAD });
  const live = {
    sources: [{ ...fresh.sources[0], staleSince: NOW }],
    observations: etcdAt(70, 'c1').map((seen) => ({ ...seen, origin })),
  };
  expect(withStandIns(fresh, live)).toEqual(fresh);
});

test('the suggested flags name their cluster', () => {
  const report = { cluster: { name: 'my lab' }, sources: [{ kind: 'kubernetes' }], etcd: {} };
  expect(etcdFlags(report).join(' ')).toMatch(/^--context 'my lab' --etcd-endpoints /);
});
