import { expect, type Page } from '@playwright/test';
import { openView, panel, test } from './pages';
import { DROPS_VXLAN } from '@/tests/support/probed-hosts';

const summary = (page: Page) => page.getByRole('region', { name: 'Summary' });

const cell = (page: Page, name: string | RegExp) => page.getByRole('grid').getByRole('button', { name });

const blocked = {
  loses: (...ends: string[]) => ends.includes('worker-2'),
  more: { 'worker-2': DROPS_VXLAN },
};

test('without probes, links only agree, and the page says how to measure them', async ({
  page,
  openDump,
}) => {
  await openDump({ masters: 1, workers: 2 });
  await openView(page, 'Links');
  await expect(summary(page)).toContainText(
    /3 links: 3 only agree.*(plumbline|cli.js) collector --kubeconfig/,
  );
});

test('a one-way loss is a stripe with a direction, which the keyboard opens', async ({ page, openDump }) => {
  await openDump({ masters: 1, workers: 3 }, undefined, blocked);
  await openView(page, 'Links');
  await expect(summary(page)).toContainText('6 links: 3 broken, 3 measured');
  await expect(cell(page, 'cp-1 to worker-2:')).toHaveText('lost this way');
  await expect(cell(page, 'worker-2 to cp-1:')).toHaveText('replies lost');
  await expect(page.getByRole('grid').locator('[tabindex="0"]')).toHaveCount(1);

  await cell(page, 'cp-1 to worker-1: measured, 0.34 ms').focus();
  for (const key of ['ArrowRight', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
  await expect(page).toHaveURL(/node=worker-1&peer=worker-2/);
  await expect(panel(page)).toContainText('Packets from worker-1 to worker-2 are lost');
  await expect(panel(page)).toContainText(/Underlay0.21 ms, no lossOverlayno answer/);
  await page.keyboard.press('Escape');
  await expect(cell(page, 'worker-1 to worker-2:')).toBeFocused();
});

test('a large cluster is by group, which opens to its nodes and fits a phone', async ({ page, openDump }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await openDump({ workers: 72, pods: 0, zones: ['a', 'b', 'c'] }, undefined, blocked);
  await openView(page, 'Links');
  await expect(page.getByRole('grid').getByRole('rowheader').first()).toHaveText('worker-2');
  await expect(cell(page, 'worker-2 to a')).toHaveAccessibleName('worker-2 to a: 24 broken');
  await cell(page, /^a to c: \d+ measured/).press('Enter');
  await expect(page.getByRole('grid').getByRole('button').first()).toBeFocused();
  await page.getByRole('button', { name: 'Next sources' }).click();
  await expect(page).toHaveURL(/rows=worker:a&columns=worker:c&rowPage=2/);
  await expect(page.getByRole('grid').getByRole('rowheader')).toHaveCount(4);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
});
