import { expect, test, type Page } from '@playwright/test';
import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { parse, stringify } from 'yaml';
import { passesAxe } from './axe';
import { boxOf, machine, openView, verdict } from './pages';
import { startApiLab, type ApiLab } from '@/tests/lab/api-lab';
import { seed } from '@/tests/lab/seed';
import { startServer, type TestServer } from '@/tests/lab/server';
import { buildCluster } from '@/tests/support/cluster';
import { networkReport } from '@/tests/support/host-inputs';
import { FLANNEL } from '@/tests/support/objects';

const CURRENT = 'admin@arn:aws:eks:cluster/100% lab';
const OTHER = 'other/context';

let lab: ApiLab;
let server: TestServer;
let callsToOther = 0;

const other = createServer((socket) => {
  callsToOther++;
  socket.destroy();
});

async function writeKubeconfig() {
  const config = parse(await readFile(lab.kubeconfig, 'utf8'));
  const [{ context }] = config.contexts;
  const { port } = other.address() as AddressInfo;
  config.clusters.push({ name: 'other', cluster: { server: `https://127.0.0.1:${port}` } });
  config.contexts = [
    { name: CURRENT, context },
    { name: OTHER, context: { ...context, cluster: 'other' } },
  ];
  await writeFile(lab.file('two.conf'), stringify({ ...config, 'current-context': CURRENT }));
  return lab.file('two.conf');
}

const source = (page: Page, id: string) => page.locator(`[data-source="${id}"]`);

const afterReading = (page: Page, holds: () => Promise<unknown>) =>
  expect(async () => {
    await page.getByRole('button', { name: 'Read now' }).click();
    await holds();
  }).toPass();

const setPublicIp = (name: string, ip: string) =>
  lab.kubectl(['annotate', '--overwrite', 'node', name, `${FLANNEL}public-ip=${ip}`]);

test.beforeAll(async () => {
  await once(other.listen(0, '127.0.0.1'), 'listening');
  lab = await startApiLab({ members: 3 });
  await seed(lab, buildCluster({ stackedEtcd: false }).objects);
});

test.afterAll(async () => {
  other.close();
  await lab?.down();
});

test.beforeEach(async ({ page }) => {
  server = await startServer({ env: { ...lab.env, KUBECONFIG: await writeKubeconfig() } });
  await page.goto(server.loginUrl);
  await expect(machine(page, 'worker-5')).toBeVisible();
});

test.afterEach(() => server?.stop());

test('the switcher lists every context, and only opening one contacts it', async ({ page }) => {
  await expect(page).toHaveURL(`${server.url}/clusters/${encodeURIComponent(CURRENT)}`);
  await page.getByRole('button', { name: `Switch cluster: ${CURRENT}` }).click();
  const item = page.getByRole('menuitem', { name: OTHER });
  await item.hover();
  await expect(item).toContainText('Not contacted yet');
  expect(callsToOther).toBe(0);

  await item.click();
  await expect(source(page, 'kubernetes')).toHaveAttribute('data-state', 'failed');
  await expect(page.getByRole('main')).toContainText('No machines are known');
  await expect(page.getByText(/live, read/)).toHaveCount(0);
  expect(callsToOther).toBeGreaterThan(0);
});

test('a change arrives by itself, and the map stays where the user put it', async ({ page }) => {
  const card = machine(page, 'worker-3');
  await page.getByRole('button', { name: 'Zoom out' }).click();
  const before = await boxOf(card);

  await setPublicIp('worker-3', '10.0.2.15');
  await expect(card).toHaveAttribute('data-badge', 'error');
  expect(await boxOf(card)).toEqual(before);

  await setPublicIp('worker-3', '192.168.56.23');
  await afterReading(page, () => expect(card).toHaveAttribute('data-badge', 'none'));
});

test('the etcd view shows the leader, sizes, and the margin that a stopped member costs', async ({
  page,
}) => {
  const survived = page.locator('dt:text("More failures survived") + dd');
  await openView(page, 'etcd');
  await expect(
    page.getByRole('article', { name: /^Member etcd/ }).filter({ hasText: /KiB|MiB/ }),
  ).toHaveCount(3);
  await expect(page.getByRole('main').getByText('leader', { exact: true })).toHaveCount(1);
  await expect(survived).toHaveText('1');

  await lab.stop('etcd3');
  await afterReading(page, () => expect(survived).toHaveText('0'));
  await expect(page.getByRole('article', { name: 'Member etcd3' }).locator('header')).toContainText('down');
  await lab.start('etcd3');
});

test('when Plumbline itself stops, the page says so and keeps what it had', async ({ page }) => {
  await server.stop();
  await expect(page.getByText('The Plumbline server does not answer.')).toBeVisible();
  await expect(verdict(page)).toContainText('Last known');
  await expect(page.getByText(/^stale, read .* ago$/)).toBeVisible();
  await expect(machine(page, 'worker-5')).toBeVisible();
});

test('a frozen Plumbline does not pass for a live one, and each source shows its own age', async ({
  page,
}) => {
  for (const id of ['kubernetes', 'etcd']) await expect(source(page, id)).toContainText(/read \d+ s ago/);
  server.child.kill('SIGSTOP');
  try {
    await expect(verdict(page)).toContainText('Last known', { timeout: 45_000 });
  } finally {
    server.child.kill('SIGCONT');
  }
  await expect(page.getByText(/live, read/)).toBeVisible();
});

test('a finding whose evidence is gone stays as unconfirmed, until it is dismissed', async ({ page }) => {
  const add = (more: string) =>
    server.fetch(`/api/v1/clusters/${encodeURIComponent(CURRENT)}/evidence`, {
      method: 'POST',
      body: networkReport('worker-1', {
        address: '192.168.56.21',
        more: `plumbline$ sysctl net.ipv4.ip_forward\n${more}`,
      }),
    });
  await add('net.ipv4.ip_forward = 0');
  await add('plumbline: timed out');
  await expect(verdict(page)).toContainText('Unconfirmed');
  await expect(machine(page, 'worker-1')).toHaveAttribute('data-badge', 'error');
  await expect(page.locator('[data-finding="ip-forward-disabled"]')).toContainText('Unconfirmed since');
  await passesAxe(page, 'an unconfirmed finding');
  await page.getByRole('button', { name: 'Dismiss' }).click();
  await expect(machine(page, 'worker-1')).toHaveAttribute('data-badge', 'none');
  await openView(page, 'History');
  await expect(page.locator('[data-event]')).toHaveText([/^Dismissed/, /^Unconfirmed/, /^Appeared/]);
});

test('when the API server stops, the last map stays, with the cause and its age and no green', async ({
  page,
}) => {
  const readyColour = () =>
    machine(page, 'worker-5')
      .getByText('Ready')
      .evaluate((word) => getComputedStyle(word).color);
  const green = await readyColour();
  await lab.stop('apiserver');
  await afterReading(page, () => expect(source(page, 'kubernetes')).toHaveAttribute('data-state', 'failed'));
  await expect(page.getByRole('alert').first()).toContainText(
    /could not be read.* ago.*https:\/\/127\.0\.0\.1:\d+ (refused|closed)/s,
  );
  await expect(page.getByText(/^stale, read .* ago$/)).toBeVisible();
  await expect(source(page, 'etcd')).toHaveAttribute('data-state', 'ok');
  expect(await readyColour()).not.toBe(green);
  await passesAxe(page, 'a stale map');
  await lab.start('apiserver');
});
