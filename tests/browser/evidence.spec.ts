import { expect, type Page } from '@playwright/test';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { boxOf, machine, panel, test } from './pages';
import { COLLECTOR_SCRIPT } from '@/lib/collector/script';
import { startApiLab, type ApiLab } from '@/tests/lab/api-lab';
import { seed } from '@/tests/lab/seed';
import { startServer, type TestServer } from '@/tests/lab/server';
import { buildCluster } from '@/tests/support/cluster';
import { hostReport, inventory, session } from '@/tests/support/host-inputs';

const button = (page: Page, name: string | RegExp) => page.getByRole('button', { name, exact: true });
const paste = (page: Page, text: string) => page.getByRole('textbox', { name: 'Evidence' }).fill(text);
const openTab = (page: Page, name: string) => page.getByRole('tab', { name }).click();
const bareSession = (address: string) => session('any', address).replace('root@any:~#', '$');

test.describe('with no cluster', () => {
  test.beforeEach(async ({ page, server }) => {
    await page.goto(server.loginUrl);
    await expect(page.getByRole('list', { name: 'Examples' })).toBeAttached();
  });

  test('a paste is previewed, given its host, diagnosed, added to, and found again', async ({ page }) => {
    await paste(page, `It broke on <b>Tuesday</b>.\n${session('any').replace('root@any:~#', '$')}`);
    await expect(page.locator('[data-understood=true]')).toContainText('ip addr');
    await page.getByText('1 line not understood').click();
    await expect(page.getByRole('region', { name: 'pasted text' })).toContainText(
      'It broke on <b>Tuesday</b>.',
    );
    await expect(page.getByText('does not say which host')).toBeVisible();
    await page.getByRole('textbox', { name: /^Host/ }).fill('alpha');
    await expect(page.locator('[data-understood=true]')).toContainText('on alpha');
    await button(page, 'Diagnose').click();
    await expect(machine(page, 'alpha')).toBeVisible();
    const first = page.url();

    await button(page, 'Add evidence').click();
    await paste(page, session('beta', '10.9.0.2'));
    await page.keyboard.press('Escape');
    await button(page, 'Add evidence').click();
    await button(page, 'Add to this diagnosis').click();
    await expect(machine(page, 'beta')).toBeVisible();
    await expect(machine(page, 'alpha')).toBeVisible();

    await button(page, /^Switch cluster/).click();
    await expect(page.getByRole('menuitem', { name: /2 machines/ }).first()).toBeVisible();
    await page.keyboard.press('Escape');
    await page.getByRole('link', { name: 'Open the earlier version' }).click();
    await expect(page).toHaveURL(first);
    await expect(machine(page, 'beta')).toHaveCount(0);
  });

  test('a preview outlasts a network cut, and an unnamed host is named afterwards', async ({ page }) => {
    await page.route('**/previews', (route) => route.abort(), { times: 1 });
    await paste(page, bareSession('10.9.0.1'));
    await expect(page.getByText('does not answer. Trying again')).toBeVisible();
    await button(page, 'Diagnose').click();
    await machine(page, 'unnamed host').click();
    await panel(page).getByLabel('Name it').fill('<b>');
    await expect(button(page, 'Set the name')).toBeDisabled();
    await panel(page).getByLabel('Name it').fill('alpha');
    await button(page, 'Set the name').click();
    await expect(panel(page).getByRole('heading', { name: 'alpha' })).toBeVisible();
    await expect(machine(page, 'unnamed host')).toHaveCount(0);
  });

  test('a damaged file is named and cannot be diagnosed alone, and a dropped archive can', async ({
    page,
  }) => {
    const dump = buildCluster().dump();
    const damaged = { name: 'cut-short.json', mimeType: '', buffer: Buffer.from(dump.slice(0, 40)) };
    await page.getByLabel('Choose files').setInputFiles(damaged);
    await expect(page.getByRole('main').getByRole('alert')).toContainText('cut-short.json');
    await expect(button(page, 'Diagnose')).toBeDisabled();
    await button(page, 'Leave out cut-short.json').click();

    const dataTransfer = await page.evaluateHandle(
      (bytes) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], 'cluster.json.gz'));
        return transfer;
      },
      [...gzipSync(dump)],
    );
    await page.getByRole('textbox', { name: 'Evidence' }).dispatchEvent('drop', { dataTransfer });
    await button(page, 'Diagnose').click();
    await expect(machine(page, 'worker-5')).toBeVisible();
  });

  test('a list with no items says why it cannot be diagnosed', async ({ page }) => {
    await paste(page, '{"apiVersion": "v1", "items": [], "kind": "List"}');
    await expect(page.getByText('it lists nothing to diagnose')).toBeVisible();
    await expect(button(page, 'Diagnose')).toBeDisabled();
  });

  test('folders name hosts, whether they are chosen together or dropped in turn', async ({
    page,
    context,
  }, info) => {
    const folder = info.outputPath('reports');
    for (const [index, host] of ['alpha', 'beta'].entries()) {
      await mkdir(path.join(folder, host), { recursive: true });
      await writeFile(path.join(folder, host, 'links.txt'), bareSession(`10.9.0.${index + 1}`));
    }
    const understood = page.locator('[data-understood=true]');
    await page.getByLabel('Choose a folder').setInputFiles(folder);
    await expect(understood).toContainText(['on alpha', 'on beta']);
    await button(page, 'Leave out reports').click();
    await expect(understood).toHaveCount(0);

    const { x, y } = await boxOf(page.getByRole('textbox', { name: 'Evidence' }));
    const browser = await context.newCDPSession(page);
    for (const host of ['alpha', 'beta']) {
      const data = { items: [], files: [path.join(folder, host)], dragOperationsMask: 1 };
      for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
        await browser.send('Input.dispatchDragEvent', { type, x: x + 20, y: y + 20, data });
      await expect(button(page, `Leave out ${host}`)).toBeVisible();
    }
    await expect(understood).toContainText(['on alpha', 'on beta']);
  });

  test('the collector can be read and downloaded', async ({ page }) => {
    await page.getByText('Nothing to paste yet?').click();
    await page.getByText('Read the script', { exact: true }).click();
    await expect(page.getByText('#!/bin/sh')).toBeVisible();
    const download = page.waitForEvent('download');
    await page.getByRole('link', { name: 'Download the script' }).click();
    expect(await readFile(await (await download).path(), 'utf8')).toBe(COLLECTOR_SCRIPT);
  });
});

test.describe('with a live cluster', () => {
  let lab: ApiLab;
  let live: TestServer;

  test.beforeAll(async () => {
    lab = await startApiLab();
    await seed(lab, buildCluster({ stackedEtcd: false }).objects);
  });
  test.afterAll(() => lab?.down());
  test.beforeEach(async ({ page }) => {
    live = await startServer({ env: { KUBECONFIG: lab.kubeconfig } });
    await page.goto(live.loginUrl);
    await expect(machine(page, 'worker-1')).toBeVisible();
  });
  test.afterEach(() => live?.stop());

  test('host reports are added, compared and removed', async ({ page }) => {
    await expect(panel(page)).toContainText('may be unseen: hosts');
    await machine(page, 'worker-3').click();
    await panel(page).getByRole('button', { name: 'Get a host report' }).click();
    await expect(
      page.getByText(/^(plumbline|node \S+cli.js) collect worker-3 --sudo --into lab --data-dir/),
    ).toBeVisible();
    await expect(page.getByRole('link', { name: 'Download the script' })).toHaveAttribute(
      'href',
      /\?cluster=lab$/,
    );
    await openTab(page, 'Paste or drop');
    const reports = [1, 2, 3, 4].map((n) =>
      hostReport(`worker-${n}`, {
        address: `10.9.0.${n}`,
        more: `plumbline$ sysctl net.ipv4.ip_forward\nnet.ipv4.ip_forward = ${n === 3 ? 0 : 1}`,
      }),
    );
    await paste(page, reports.join(''));
    await button(page, 'Add to lab').click();
    await expect(panel(page)).toContainText(/Evidence from this host was taken \d+ \w+ ago/);
    await expect(panel(page).locator('[data-odd=true]')).toContainText('ip_forward');
    await expect(panel(page)).toContainText(
      /After the fix.*(plumbline|cli.js) collect worker-3 --sudo --into lab/,
    );

    await page.getByRole('button', { name: 'Host reports 4 of 11' }).click();
    await expect(page.locator('[data-added="Report of worker-3"]')).toContainText(/added \d+ \w+ ago/);
    await button(page, 'Remove Report of worker-3').click();
    await button(page, 'Close').click();
    await expect(page.getByRole('button', { name: 'Host reports 3 of 11' })).toBeVisible();
    await expect(panel(page)).toContainText('Nothing was read on this host itself.');
  });

  test('an added paste is merged with a Node, and its finding moves there', async ({ page }) => {
    await button(page, 'Add evidence').click();
    await paste(page, '$ sysctl net.ipv4.ip_forward\nnet.ipv4.ip_forward = 0');
    await button(page, 'Add to lab').click();
    await machine(page, 'unnamed host').click();
    await panel(page).getByLabel('Name it').fill('worker-2');
    await button(page, 'Merge').click();
    await expect(machine(page, 'worker-2')).toHaveAttribute('data-badge', 'error');
    await expect(machine(page, 'unnamed host')).toHaveCount(0);
    await expect(page.getByText(/unconfirmed|unnamed host/i)).toHaveCount(0);
  });

  test('an expected host that never joined is drawn', async ({ page }) => {
    await button(page, 'Add evidence').click();
    await openTab(page, 'Expected hosts');
    await page.getByRole('textbox', { name: 'Inventory' }).fill(inventory('worker-1', 'lost-1'));
    await expect(page.getByText('3 hosts: cp-1, worker-1 and lost-1.')).toBeVisible();
    await button(page, 'Set the expected hosts').click();
    await expect(machine(page, 'lost-1')).toContainText('Never joined');
  });

  test('the one-line upload warns of loopback, and its token works until it is revoked', async ({ page }) => {
    await button(page, 'Host reports none').click();
    await expect(page.getByText('listens only on 127.0.0.1, so other hosts cannot reach it')).toBeVisible();
    await button(page, 'Make the line').click();
    const line = await page.locator('pre', { hasText: 'Bearer plu_' }).innerText();
    const [, authorization = '', url = ''] = /Authorization: (Bearer \w+).* (\S+)$/.exec(line) ?? [];
    const post = () => fetch(url, { method: 'POST', headers: { authorization }, body: hostReport('cp-1') });
    expect((await post()).status).toBe(201);
    const packed = gzipSync(hostReport('cp-1') + '\n'.repeat(5 * 2 ** 20));
    expect((await fetch(url, { method: 'POST', headers: { authorization }, body: packed })).status).toBe(413);
    await button(page, 'Revoke').click();
    await expect(button(page, 'Make the line')).toBeVisible();
    expect((await post()).status).toBe(401);
  });

  test('with the API down, the map stays, and the page says how to collect from the masters', async ({
    page,
  }) => {
    await lab.stop('apiserver');
    await button(page, 'Read now').click();
    const next = panel(page).getByRole('list', { name: 'What to run next' });
    await expect(next).toContainText(/(plumbline|cli.js) collect .*cp-1 cp-2 cp-3/);
    await expect(machine(page, 'worker-1')).toBeVisible();
  });
});
