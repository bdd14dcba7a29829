import { expect } from '@playwright/test';
import { openView, panel, test } from './pages';
import { DROPS_VXLAN } from '@/tests/support/probed-hosts';

test('a trace opens the hop that fails, and leads to its fix', async ({ page, openDump }) => {
  await openDump({ masters: 1, workers: 2 }, undefined, { more: { 'worker-2': DROPS_VXLAN } });
  await openView(page, 'Links');
  const to = page.getByRole('combobox', { name: 'To', exact: true });
  await page.getByRole('combobox', { name: 'From', exact: true }).fill('web-1-1');
  await to.fill('10.96.0.1');
  await to.press('Enter');
  await expect(page.getByText('10.96.0.1 is in the Service range')).toBeVisible();

  await to.fill('web-2-1');
  await expect(page.locator('datalist').last().locator('option')).toHaveAttribute('value', 'default/web-2-1');
  await to.press('Enter');
  await expect(page.getByText('It fails on worker-2, on the way out.')).toBeVisible();
  await expect(page.locator('ol details[open]')).toContainText('--dport 8472 -j DROP');

  await page.getByRole('button', { name: 'Swap the ends' }).click();
  await expect(page).toHaveURL(/from=web-2-1&to=web-1-1/);
  await page.reload();
  await expect(page.getByText('It fails on worker-2, on the way back.')).toBeVisible();
  await page.getByRole('button', { name: /^See the fix/ }).click();
  await expect(page).toHaveURL(/finding=overlay-port-blocked/);
  await expect(panel(page)).toContainText('drops UDP 8472');
});
