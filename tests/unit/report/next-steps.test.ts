import { expect, it } from 'vitest';
import { buildCluster } from '@/tests/support/cluster';
import { diagnosePaste } from '@/tests/support/paste';

it("says of each etcd command what it shows, and to run it on etcd's hosts", () => {
  const { next, nodes } = diagnosePaste(buildCluster({ stackedEtcd: false }).dump());
  const members = nodes.filter(({ roles }) => roles.includes('etcd')).map(({ name }) => name);
  const steps = next.filter(({ command }) => command.includes('etcd'));
  expect(members).toHaveLength(3);
  expect(steps.length).toBeGreaterThan(1);
  expect(new Set(steps.map(({ why }) => why.split(',')[0])).size).toBe(steps.length);
  for (const { on } of steps) expect(on).toEqual(members);
});
