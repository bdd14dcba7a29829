import { expect, test } from 'vitest';
import { diagnose } from '@/tests/support/diagnose';

const labelled = (labelsOf: (worker: number) => object) =>
  diagnose(
    ({ nodes }) =>
      nodes.slice(3).forEach((node, at) => Object.assign(node.metadata.labels, labelsOf(at + 1))),
    { workers: 4, zones: ['a', 'b'] },
  ).labels;

test('labels that all workers share, that name each one, or that give the zone are left out', () => {
  expect(labelled((worker) => ({ team: 'shop', serial: `s${worker}` }))).toBeUndefined();
});

test('a label that parts the workers lists the holders of each value', () => {
  expect(
    labelled((worker) => ({ pool: worker > 1 ? 'batch' : 'web', ...(worker > 2 && { gpu: '' }) })),
  ).toEqual([
    {
      key: 'pool',
      values: [
        { value: 'batch', nodes: ['worker-2', 'worker-3', 'worker-4'] },
        { value: 'web', nodes: ['worker-1'] },
      ],
    },
    { key: 'gpu', values: [{ value: '', nodes: ['worker-3', 'worker-4'] }] },
  ]);
});

test("a flood of discovered features is cut short, and does not push out the user's own label", () => {
  const features = Array.from({ length: 50 }, (_, n) => `feature.node.kubernetes.io/cpu-${n}`);
  const labels = labelled((worker) =>
    Object.fromEntries([...features, 'rack'].map((key) => [key, `${worker % 2}`])),
  );
  expect(labels).toHaveLength(16);
  expect(labels?.[0].key).toBe('rack');
});
