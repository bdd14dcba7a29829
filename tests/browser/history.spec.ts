import { expect, test, type Locator, type Page } from '@playwright/test';
import { passesAxe } from './axe';
import { machine, openView, panel, verdict } from './pages';
import { startApiLab, type ApiLab } from '@/tests/lab/api-lab';
import { seed } from '@/tests/lab/seed';
import { startServer, type TestServer } from '@/tests/lab/server';
import { buildCluster } from '@/tests/support/cluster';
import { FLANNEL } from '@/tests/support/objects';

const RIGHT_IP = '192.168.56.23';
const WRONG_IP = '10.0.2.15';

let lab: ApiLab;
let server: TestServer;

const setPublicIp = (ip: string) =>
  lab.kubectl(['annotate', '--overwrite', 'node', 'worker-3', `${FLANNEL}public-ip=${ip}`]);

const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true });
const link = (within: Page | Locator, name: string) => within.getByRole('link', { name, exact: true });
const entries = (page: Page) => page.getByRole('list', { name: 'Timeline' }).getByRole('listitem');
const bar = (page: Page) => page.getByRole('region', { name: 'Snapshot' });
const changes = (page: Page, what: string) => panel(page).locator(`[data-change="${what}"]`);
const idIn = (page: Page) => new URL(page.url()).pathname.split('/').at(-1);

async function readUntil(page: Page, snapshots: number) {
  await openView(page, 'History');
  await expect(async () => {
    await button(page, 'Read now').click();
    await expect(entries(page)).toHaveCount(snapshots);
  }).toPass();
}

async function rename(page: Page, within: Locator, name: string) {
  await button(within, 'Name').click();
  await page.getByRole('textbox', { name: 'Name' }).fill(name);
  await button(page, 'Save').click();
  await expect(page.getByRole('dialog')).toHaveCount(0);
}

async function createLink(page: Page) {
  await button(page, 'Share').click();
  await button(page, 'Create link').click();
  return (await page.getByRole('group', { name: 'New link' }).locator('code').textContent()) ?? '';
}

async function diagnose(workers: number) {
  const body = new FormData();
  body.append('files', new Blob([buildCluster({ workers }).dump()]), 'cluster.json');
  return (await (await server.fetch('/api/v1/snapshots', { method: 'POST', body })).json()).id;
}

test.beforeAll(async () => {
  lab = await startApiLab();
  await seed(lab, buildCluster({ stackedEtcd: false }).objects);
});

test.afterAll(() => lab?.down());

test.beforeEach(async ({ page }) => {
  await setPublicIp(RIGHT_IP);
  // Without etcd, which on a busy machine can answer late and so add a snapshot to those counted.
  server = await startServer({ env: { KUBECONFIG: lab.kubeconfig } });
  await page.goto(server.loginUrl);
  await expect(machine(page, 'worker-5')).toBeVisible();
});

test.afterEach(() => server?.stop());

test('a change is in the timeline and the comparison, and its link opens until it is revoked', async ({
  page,
  browser,
}) => {
  await setPublicIp(WRONG_IP);
  await readUntil(page, 2);
  await expect(entries(page).first().locator('[data-event="Appeared"]').first()).toContainText('worker-3');
  await passesAxe(page, 'History');

  await button(page, 'What changed since it last had no error?').click();
  await expect(machine(page, 'worker-3')).toHaveAttribute('data-mark', 'changed');
  await expect(machine(page, 'worker-3')).toContainText('Changed');
  await expect(page.locator('[data-mark]')).toHaveCount(1);
  const endpoint = changes(page, 'links changed').filter({ hasText: 'tunnel endpoint' });
  await expect(endpoint.getByRole('definition')).toHaveText([RIGHT_IP, WRONG_IP]);
  await passesAxe(page, 'a comparison');
  await button(endpoint, 'tunnel endpoint').click();
  await expect(machine(page, 'worker-3')).toHaveAttribute('aria-pressed', 'true');

  const url = await createLink(page);
  const stranger = await browser.newContext();
  const theirPage = await stranger.newPage();
  expect((await theirPage.goto(url))?.status()).toBe(200);
  await expect(machine(theirPage, 'worker-3')).toHaveAttribute('aria-pressed', 'true');
  await expect(machine(theirPage, 'worker-3')).toHaveAttribute('data-badge', 'error');
  await expect(link(theirPage, 'History')).toHaveCount(0);

  const inForce = page.getByRole('listitem').filter({ hasText: '(this snapshot)' });
  await button(inForce, 'Revoke').click();
  await expect(inForce).toHaveCount(0);
  expect((await theirPage.goto(url))?.status()).toBe(404);
  await stranger.close();
});

test('a repair clears the finding, the old map keeps it, and any two can be compared', async ({ page }) => {
  await setPublicIp(WRONG_IP);
  await readUntil(page, 2);
  await setPublicIp(RIGHT_IP);
  await readUntil(page, 3);
  await expect(entries(page).first().locator('[data-event="Cleared"]').first()).toContainText('worker-3');

  await entries(page).nth(1).getByRole('heading').getByRole('link').click();
  await expect(machine(page, 'worker-3')).toHaveAttribute('data-badge', 'error');
  await link(bar(page), 'History').click();

  await link(entries(page).nth(1), 'What changed since this?').click();
  await changes(page, 'findings removed').first().getByRole('heading').getByRole('button').click();
  await expect(panel(page)).toContainText('This finding has cleared.');
  await expect(panel(page).locator('[data-finding]')).toContainText(WRONG_IP);
  await link(bar(page), 'History').click();

  await entries(page).first().getByRole('checkbox').check();
  await entries(page).last().getByRole('checkbox').check();
  await button(page, 'Compare the two').click();
  await expect(panel(page).getByRole('heading', { name: 'No changes' })).toBeVisible();
  await expect(page.locator('[data-mark]')).toHaveCount(0);
});

test('a name and a pin last, and deleting warns of the link that it ends', async ({ page }) => {
  const url = await createLink(page);
  await page.keyboard.press('Escape');
  await setPublicIp(WRONG_IP);
  await readUntil(page, 2);
  const oldest = entries(page).last();
  await rename(page, oldest, '<b>before</b> the upgrade');
  await button(oldest, 'Pin').click();
  await expect(oldest).toContainText('Pinned');
  await page.reload();
  await expect(oldest).toContainText(/<b>before<\/b> the upgrade.*Pinned.*Shared/);

  await button(oldest, 'Delete').click();
  await expect(page.getByRole('dialog')).toContainText('1 share link to it will stop working');
  await button(page, 'Cancel').click();
  expect((await fetch(url)).status).toBe(200);

  await button(oldest, 'Delete').click();
  await button(page, 'Delete snapshot').click();
  await expect(entries(page)).toHaveCount(1);
  expect((await fetch(url)).status).toBe(404);
});

test('today’s checks make a new snapshot, compared with the original, which stays', async ({ page }) => {
  await setPublicIp(WRONG_IP);
  await readUntil(page, 2);
  await entries(page).first().getByRole('heading').getByRole('link').click();
  await expect(bar(page)).toContainText('Snapshot of');
  const original = idIn(page);
  const read = async () => (await server.fetch(`/api/v1/snapshots/${original}`)).json();
  const stored = await read();

  await button(page, 'Run today’s checks').click();
  await expect(bar(page)).toContainText('Recheck of');
  expect(idIn(page)).not.toBe(original);
  expect(new URL(page.url()).searchParams.get('since')).toBe(original);
  await expect(panel(page).getByRole('heading', { name: 'No changes' })).toBeVisible();
  await expect(verdict(page)).toHaveText(stored.verdict.text);
  expect(await read()).toEqual(stored);
});

test('diagnoses are named, compared and deleted, and a removed machine is still drawn', async ({ page }) => {
  const [five, four] = [await diagnose(5), await diagnose(4)];
  await page.goto(`${server.url}/snapshots/${five}`);
  await rename(page, bar(page), 'five workers');
  await page.goto(`${server.url}/snapshots/${four}`);
  await button(page, 'Compare with…').click();
  await page.getByRole('dialog').getByRole('link', { name: 'five workers' }).click();

  await expect(machine(page, 'worker-5')).toContainText('Removed');
  await button(changes(page, 'machines removed'), 'worker-5').click();
  await expect(panel(page)).toContainText('This machine was removed.');
  await link(page, 'Swap').click();
  await expect(machine(page, 'worker-5')).toContainText('Added');

  await button(bar(page), 'Delete').click();
  await button(page, 'Delete snapshot').click();
  await expect(page).toHaveURL(`${server.url}/start`);
  await page.goto(`${server.url}/snapshots/${four}?since=${five}`);
  await expect(page.getByText('The snapshot to compare with cannot be read.')).toBeVisible();
  await expect(machine(page, 'worker-4')).toBeVisible();
});

test('older snapshots load on request, and the last one without an error is found among them', async ({
  page,
}) => {
  test.slow();
  const { clusters } = await (await server.fetch('/api/v1/clusters')).json();
  const refresh = async () =>
    (await server.fetch(`/api/v1/clusters/${clusters[0].name}/refresh`, { method: 'POST' })).json();
  const healthy = (await refresh()).snapshot.id;
  for (let host = 1; host <= 50; host++) {
    await setPublicIp(`10.0.2.${host}`);
    await refresh();
  }
  await readUntil(page, 50);
  await button(page, 'Show older snapshots').click();
  await expect(entries(page)).toHaveCount(51);
  await expect(button(page, 'Show older snapshots')).toHaveCount(0);
  await button(page, 'What changed since it last had no error?').click();
  await expect(page).toHaveURL(new RegExp(`since=${healthy}`));
});
