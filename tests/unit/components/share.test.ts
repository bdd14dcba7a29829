import { describe, expect, test } from 'vitest';
import { selectionIn } from '@/components/share/selection';
import { parseObjects } from '@/lib/parse/kubernetes/objects';
import { analyse } from '@/lib/report/analyse';
import { pseudonymise } from '@/lib/report/pseudonyms/pseudonymise';
import type { Selection } from '@/lib/server/history-types';
import { buildCluster } from '@/tests/support/cluster';
import { duplicatePodCidr } from '@/tests/support/faults';
import { NOW } from '@/tests/support/objects';

const CHECK = 'duplicate-node-pod-cidr';

function reports() {
  const cluster = buildCluster();
  duplicatePodCidr(cluster, 'worker-1', 'worker-2');
  duplicatePodCidr(cluster, 'worker-3', 'worker-4');
  const origin = { source: 'kubernetes', locator: 'test', time: NOW };
  const { observations } = parseObjects(JSON.parse(JSON.stringify(cluster.objects)), { origin, whole: true });
  const evidence = { sources: [], observations };
  const now = new Date(NOW);
  const [shown, shared] = [evidence, pseudonymise(evidence, 'key')].map((one) => analyse(one, { now }));
  const duplicates = shown.findings.filter(({ check }) => check === CHECK);
  const inShared = (selected: Selection) => selectionIn(shared, { shown, selected, pseudonyms: true });
  return { shown, shared, duplicates, inShared };
}

describe('a selection under pseudonyms', () => {
  test('a machine is found by its private address', () => {
    const { shared, inShared } = reports();
    const { node } = inShared({ node: 'worker-3' });
    expect(node).not.toBe('worker-3');
    expect(shared.nodes.find(({ name }) => name === node)?.addresses).toContain('192.168.56.23');
  });

  test.each([
    ['a public address', '8.8.4.4'],
    ['an address that another holds too', '192.168.56.24'],
  ])('a machine with only %s is dropped', (_, address) => {
    const { shown, inShared } = reports();
    for (const node of shown.nodes) if (node.name === 'worker-3') node.addresses = [address];
    expect(inShared({ node: 'worker-3' })).toEqual({});
  });

  test('each finding of one check leads to the one about the same machines', () => {
    const { shared, duplicates, inShared } = reports();
    expect(duplicates).toHaveLength(2);
    for (const { id, nodes } of duplicates) {
      const { finding } = inShared({ finding: id });
      expect(shared.findings.find((other) => other.id === finding)?.nodes).toEqual(
        nodes.map((node) => inShared({ node }).node),
      );
    }
  });

  test('a finding whose place a mute may have changed is dropped', () => {
    const { duplicates, inShared } = reports();
    duplicates[1].muted = { id: 'a', reason: 'Known', until: null };
    expect(inShared({ finding: duplicates[0].id })).toEqual({});
  });
});

test('with real names, only what the shared report holds is kept', () => {
  const { shown } = reports();
  const selected = { node: 'worker-3', finding: 'none' };
  expect(selectionIn(shown, { shown, selected, pseudonyms: false })).toEqual({ node: 'worker-3' });
});
