import { expect, test } from 'vitest';
import { nodeMatcher } from '@/components/nodes/match-node';
import { LONGEST_LABEL, shortNames } from '@/components/nodes/short-names';
import { sortNodes } from '@/components/nodes/sort-nodes';
import { diagnose } from '@/tests/support/diagnose';
import { advertise, setPodCidrs } from '@/tests/support/faults';

const { nodes } = diagnose(
  (cluster) => {
    advertise(cluster, '10.0.2.15', 'worker-3');
    setPodCidrs(cluster.node('worker-5'));
  },
  { masters: 1, workers: 11, dualStack: true },
);

test.each([
  [' WORKER-2 ', ['worker-2']],
  ['192.168.56.22', ['worker-2']],
  ['192.168.56.22:10250', ['worker-2']],
  ['10.0.2.15', ['worker-3']],
  ['10.244.4.77', ['worker-4']],
  ['[fd00:10:244:4:0::9]:8080', ['worker-4']],
  ['10.244.2.0/23', ['worker-2', 'worker-3']],
  ['.56.3', ['worker-10', 'worker-11']],
  ['10.244.200.1', []],
])('searching for "%s" finds %j', (query, names) => {
  expect(nodes.filter(nodeMatcher(query)).map(({ name }) => name)).toEqual(names);
});

test('ranges sort as numbers, and a machine without one comes last either way', () => {
  const order = (descending: boolean) => sortNodes(nodes, 'cidr', descending).map(({ name }) => name);
  expect(order(false).slice(-4)).toEqual(['worker-9', 'worker-10', 'worker-11', 'worker-5']);
  expect(order(true).slice(-3)).toEqual(['worker-1', 'cp-1', 'worker-5']);
});

const labels = (...names: string[]) => [...shortNames(names.map((name) => ({ name }))).values()];

test('labels drop the domain, unless it tells machines apart or the name is an address', () => {
  expect(labels('ip-10-0-12-34.eu-west-1.compute.internal')).toEqual(['ip-10-0-12-34']);
  expect(labels('web.paris.example', 'web.oslo.example')).toEqual(['web.paris.example', 'web.oslo.example']);
  expect(labels('10.0.0.7')).toEqual(['10.0.0.7']);
});

test('a long label keeps the end, where generated names differ', () => {
  const [label] = labels('gke-production-europe-default-pool-5f3a9c1e-x7k2');
  expect(label).toHaveLength(LONGEST_LABEL);
  expect(label).toMatch(/^gke-prod….*5f3a9c1e-x7k2$/);
});
