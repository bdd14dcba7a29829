import { expect, type Page } from '@playwright/test';
import { boxOf, machine, openView, panel, test } from './pages';
import { startApiLab } from '@/tests/lab/api-lab';
import { seed } from '@/tests/lab/seed';
import { startServer } from '@/tests/lab/server';
import { buildCluster, type TestCluster } from '@/tests/support/cluster';
import { goSilent } from '@/tests/support/faults';
import { node } from '@/tests/support/objects';

const LARGE = { workers: 1200, pods: 0, zones: ['a', 'b', 'c'] };

const map = (page: Page) => page.locator('[data-map]');
const groups = (page: Page) =>
  page.locator('[data-group]').evaluateAll((all) => all.map((one) => one.getAttribute('data-group')));

function withPools(cluster: TestCluster) {
  goSilent(cluster.node('worker-700'));
  cluster.nodes.forEach(({ metadata }, index) => (metadata.labels.pool = index % 4 === 0 ? 'gpu' : 'plain'));
}

test('a large map groups by zone, subnet or label, and opens from groups to tiles to cards', async ({
  page,
  openDump,
}) => {
  await openDump(LARGE, withPools);
  await expect(map(page)).toHaveAttribute('data-level', 'groups');
  await expect(machine(page, 'worker-700')).toHaveAttribute('data-badge', 'error');
  expect(await groups(page)).toEqual(['a', 'b', 'c']);

  await page.getByLabel('Group by').selectOption('subnet');
  await expect.poll(() => groups(page)).toContain('192.168.61.0/24');
  await page.getByLabel('Group by').selectOption('label pool');
  await expect(page).toHaveURL(/pool/);
  await page.reload();
  await expect.poll(() => groups(page)).toEqual(['gpu', 'plain']);

  for (const level of ['tiles', 'cards']) {
    await expect(async () => {
      await page.getByRole('button', { name: 'Zoom in' }).click();
      expect(await map(page).getAttribute('data-level')).toBe(level);
    }).toPass({ intervals: [0] });
  }
  await expect(page.locator('[data-machine^="worker"]').first()).toContainText(/10\.\d+\.\d+\.0\/24/);
});

test('search finds any node, and its long tables draw only the rows in view', async ({ page, openDump }) => {
  await openDump(LARGE, withPools);
  await page.keyboard.press('/');
  await page.keyboard.type('worker-1199');
  await page.getByRole('option', { name: /worker-1199/ }).click();
  await expect(machine(page, 'worker-1199')).toBeInViewport();
  await expect(panel(page)).toContainText('192.168.61.219');

  for (const [view, table, last] of [
    ['Nodes', 'Nodes', 'worker-1200'],
    ['Addresses', /^Blocks of/, 'worker-1200'],
  ] as const) {
    await openView(page, view);
    const rows = page.getByRole('table', { name: table });
    await expect(rows.getByRole('row').nth(5)).toBeVisible();
    expect(await rows.getByRole('row').count()).toBeLessThan(100);
    await expect(async () => {
      await rows.evaluate(({ parentElement: frame }) => frame.scrollTo(0, frame.scrollHeight));
      await expect(rows.getByText(last, { exact: true })).toBeVisible({ timeout: 1000 });
    }).toPass();
  }
});

test('a node that joins a large live cluster moves no other', async ({ page }) => {
  const lab = await startApiLab();
  await lab.stop('controller-manager');
  await seed(lab, buildCluster({ cni: 'none', workers: 180, zones: ['a', 'b'] }).nodes);
  const server = await startServer({ args: ['--kubeconfig', lab.kubeconfig] });
  try {
    await page.goto(server.loginUrl);
    await page.getByRole('button', { name: 'Zoom in' }).click();
    const before = await boxOf(machine(page, 'worker-90'));
    await seed(lab, [
      node({ name: 'worker-0', ip: '192.168.57.9', podCidrs: ['10.244.250.0/24'], zone: 'a' }),
    ]);
    await expect(page.getByRole('button', { name: 'Zoom to a, 91 workers' })).toBeVisible();
    expect(await boxOf(machine(page, 'worker-90'))).toEqual(before);
  } finally {
    await server.stop();
    await lab.down();
  }
});
