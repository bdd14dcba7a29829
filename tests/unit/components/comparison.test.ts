import { describe, expect, it } from 'vitest';
import { compareReports } from '@/components/report/comparison';
import { diagnose } from '@/tests/support/diagnose';
import { advertise } from '@/tests/support/faults';

const healthy = diagnose(() => {});
const behindNat = (...names) => diagnose((cluster) => advertise(cluster, '10.0.2.15', ...names));
const marksBetween = (before, after) => Object.fromEntries(compareReports(before, after).marks);

describe('the marks of a comparison', () => {
  it('are none between equal reports', () => {
    expect(marksBetween(healthy, healthy)).toEqual({});
  });

  it('are on the machine that changed, not on the far ends of its links', () => {
    expect(marksBetween(healthy, behindNat('worker-3'))).toEqual({ 'worker-3': 'changed' });
  });

  it('are on the machine that a fault spreads to, not on those that had it', () => {
    const [before, after] = [
      behindNat('worker-1', 'worker-2'),
      behindNat('worker-1', 'worker-2', 'worker-3'),
    ];
    expect(marksBetween(before, after)).toEqual({ 'worker-3': 'changed' });
  });

  it('tell added from removed, and keep the removed machine', () => {
    const fewer = { ...healthy, nodes: healthy.nodes.filter(({ name }) => name !== 'worker-5') };
    expect(marksBetween(fewer, healthy)).toEqual({ 'worker-5': 'added' });
    expect(marksBetween(healthy, fewer)).toEqual({ 'worker-5': 'removed' });
    expect(compareReports(healthy, fewer).removed.map(({ name }) => name)).toEqual(['worker-5']);
  });
});
