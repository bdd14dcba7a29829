import { expect, test } from '@playwright/test';
import { passesAxe } from './axe';
import { machine, panel } from './pages';
import { startApiLab, type ApiLab } from '@/tests/lab/api-lab';
import { seed } from '@/tests/lab/seed';
import { startServer, type TestServer } from '@/tests/lab/server';
import { buildCluster } from '@/tests/support/cluster';
import { advertise } from '@/tests/support/faults';

const REASON = 'Being <b>rebuilt</b>';

let lab: ApiLab;
let server: TestServer;

test.beforeAll(async () => {
  const cluster = buildCluster({ stackedEtcd: false });
  advertise(cluster, '10.0.2.15', 'worker-3');
  lab = await startApiLab();
  await seed(lab, cluster.objects);
  server = await startServer({ env: { ...lab.env, KUBECONFIG: lab.kubeconfig } });
});

test.afterAll(async () => {
  await server?.stop();
  await lab?.down();
});

test('a muted finding leaves the list, is counted and shown on request, and comes back', async ({ page }) => {
  const card = panel(page).locator('[data-finding]').filter({ hasText: '10.0.2.15' });
  await page.goto(server.loginUrl);
  await machine(page, 'worker-3').click();
  await expect(panel(page).getByRole('heading', { name: 'worker-3', exact: true })).toBeVisible();
  await card.getByRole('button', { name: 'Mute', exact: true }).click();
  await expect(page.getByRole('button', { name: 'Mute finding' })).toBeDisabled();
  await page.getByLabel('Reason').fill(REASON);
  await page.getByRole('combobox', { name: 'Ends' }).selectOption('In 7 days');
  await passesAxe(page, 'a live map, with the mute form');
  await page.getByRole('button', { name: 'Mute finding' }).click();
  await expect(card).toHaveCount(0);
  await expect(machine(page, 'worker-3')).toHaveAttribute('data-badge', 'none');

  await page.reload();
  await page.getByRole('button', { name: '1 muted' }).click();
  await expect(card).toContainText(REASON);
  await expect(card).toContainText('Muted for worker-3, until');
  await card.getByRole('button', { name: 'Unmute' }).click();
  await expect(machine(page, 'worker-3')).toHaveAttribute('data-badge', 'error');
  await expect(page.getByRole('button', { name: '1 muted' })).toHaveCount(0);
  await expect(card).toBeVisible();
});
