import { expect, type Page } from '@playwright/test';
import { openView, test } from './pages';
import { duplicatePodCidr } from '@/tests/support/faults';

const MOST_STOPS = 300;

/** Tabs once round the page. Gives the controls that were never reached, and those that showed no focus. */
async function tabRound(page: Page) {
  await page.evaluate(() => {
    const round = (window['round'] = { reached: new Set(), unmarked: [], isOver: false });
    addEventListener('keyup', () => {
      const stop = document.activeElement;
      if (stop === document.body) return;
      round.isOver ||= round.reached.has(stop);
      round.reached.add(stop);
      const { outlineStyle, outlineWidth } = getComputedStyle(stop);
      if (outlineStyle === 'none' || outlineWidth === '0px')
        round.unmarked.push(stop.outerHTML.slice(0, 120));
    });
  });
  for (let stops = 0; !(await page.evaluate(() => window['round'].isOver)); stops++) {
    expect(stops, 'the round ends').toBeLessThan(MOST_STOPS);
    await page.keyboard.press('Tab');
  }
  return page.evaluate(() => {
    const { reached, unmarked } = window['round'];
    const scope = document.querySelector('[role=dialog]') ?? document;
    // Arrow keys move within a grid or a list of tabs, which is one stop.
    const isReached = (control: Element) =>
      [...reached].some((stop) => (control.closest('[role=grid], [role=tablist]') ?? control).contains(stop));
    const missed = [...scope.querySelectorAll('a[href], button, input, select, textarea, summary')]
      .filter((control) => control.checkVisibility() && !control.matches(':disabled') && !isReached(control))
      .map((control) => control.outerHTML.slice(0, 120));
    return { missed, unmarked };
  });
}

async function worksByKeyboard(page: Page, what: string) {
  expect.soft(await tabRound(page), what).toEqual({ missed: [], unmarked: [] });
}

test('Tab reaches every control of each view and page, and shows where it is', async ({
  page,
  server,
  openDump,
}) => {
  await openDump(
    { masters: 1, workers: 2 },
    (cluster) => duplicatePodCidr(cluster, 'worker-1', 'worker-2'),
    {},
  );
  for (const view of ['Map', 'Nodes', 'Links', 'Addresses', 'etcd']) {
    await openView(page, view);
    await worksByKeyboard(page, view);
  }
  for (const route of ['/start', '/checks/mtu-too-large', '/guides/flannel', '/audit', '/nowhere']) {
    await page.goto(server.url + route, { waitUntil: 'networkidle' });
    await worksByKeyboard(page, route);
  }
});

test('each dialog holds the focus, and Escape gives it back', async ({ page, openDump }) => {
  await openDump({ masters: 1, workers: 2 });
  for (const name of ['Share', 'Add evidence', 'Name', 'Delete', 'Paste the output']) {
    const opener = page.getByRole('button', { name, exact: true }).first();
    await opener.press('Enter');
    await expect(page.getByRole('dialog')).toBeVisible();
    await expect(page.getByRole('dialog')).not.toContainText(/Loading…|Preparing…/);
    await expect(
      page.getByRole('dialog').getByRole('button', { name: 'Delete snapshot', disabled: true }),
    ).toHaveCount(0);
    await worksByKeyboard(page, name);
    await page.keyboard.press('Escape');
    await expect(opener).toBeFocused();
  }
});

test('quick clicks on a slow page all reach the address bar', async ({ page, openDump }) => {
  await openDump({ workers: 72, pods: 0, zones: ['a', 'b', 'c'] }, undefined, {});
  await page.evaluate(() => {
    window['queries'] = [];
    // Microtasks run before any click could, so this sees what a click would.
    navigation.addEventListener('currententrychange', () =>
      queueMicrotask(() => window['queries'].push(location.search)),
    );
  });
  const session = await page.context().newCDPSession(page);
  await session.send('Emulation.setCPUThrottlingRate', { rate: 6 });
  await openView(page, 'Links');
  await page.getByRole('button', { name: /^a to c:/ }).press('Enter');
  await page.getByRole('button', { name: 'Next sources' }).click();
  await expect(page).toHaveURL(/view=links&rows=worker:a&columns=worker:c&rowPage=2/);
  const lengths = await page.evaluate(() => window['queries'].map((query) => query.length));
  expect(lengths).toEqual(lengths.toSorted((a, b) => a - b));
});
