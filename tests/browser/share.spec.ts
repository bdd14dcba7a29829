import { expect, type Browser, type Page } from '@playwright/test';
import { readFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { machine, openView, panel, test, verdict } from './pages';
import { startServer } from '@/tests/lab/server';
import { buildCluster } from '@/tests/support/cluster';
import { advertise, duplicatePodCidr } from '@/tests/support/faults';

const REAL = 'worker-3';
const MARKUP = '</script><!--<script>document.title="ran"</script>';

const dialog = (page: Page) => page.getByRole('dialog', { name: 'Share this snapshot' });
const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const opened = (page: Page) => panel(page).locator('[data-finding] > button[aria-expanded="true"]');

async function createLink(page: Page) {
  await button(page, 'Create link').click();
  return page.getByRole('group', { name: 'New link' }).locator('pre').innerText();
}

async function download(page: Page, name: string) {
  const [file] = await Promise.all([page.waitForEvent('download'), button(page, name).click()]);
  const path = test.info().outputPath(file.suggestedFilename());
  await file.saveAs(path);
  return path;
}

/** A reader with no login. Whatever it requests or throws is noted in `seen`. */
async function stranger(browser: Browser, { offline = false } = {}) {
  const page = await (await browser.newContext({ offline })).newPage();
  const seen: string[] = [];
  page.on('request', (request) => seen.push(request.url()));
  page.on('pageerror', (error) => seen.push(`error: ${error.message}`));
  page.on('console', (message) => message.type() === 'error' && seen.push(`error: ${message.text()}`));
  return { reader: page, seen };
}

async function expectNothingPrivate(page: Page) {
  await expect(page.locator('a[href]:not([href^="?"])')).toHaveCount(0);
  await expect(
    page.getByRole('button', { name: /^(Share|Mute|Add evidence|Paste the output|Get a host report)$/ }),
  ).toHaveCount(0);
}

test.afterEach(async ({ browser, context }) => {
  for (const other of browser.contexts()) if (other !== context) await other.close();
});

test.describe('a diagnosis with two faults', () => {
  test.beforeEach(({ openDump }) =>
    openDump({}, (cluster) => {
      duplicatePodCidr(cluster, 'worker-1', 'worker-2');
      advertise(cluster, '10.0.2.15', REAL);
      cluster.node('worker-4').status.nodeInfo.osImage = MARKUP;
    }),
  );

  test('a link opens on the selected node with no login, until it is revoked', async ({ page, browser }) => {
    await machine(page, REAL).click();
    await button(page, 'Share').click();
    await expect(dialog(page)).toContainText('helps only people on this machine');
    await expect(dialog(page).getByRole('heading', { level: 3 }).first()).toHaveText('HTML file');
    const link = await createLink(page);

    const { reader, seen } = await stranger(browser);
    await reader.goto(link);
    await expect(panel(reader).getByRole('heading', { name: REAL, exact: true })).toBeVisible();
    await expect(reader.getByText(/This link expires on/)).toBeVisible();
    await expect(reader.locator('meta[name="robots"]')).toHaveAttribute('content', /noindex/);
    await expect(reader.locator('meta[name="referrer"]')).toHaveAttribute('content', 'no-referrer');
    await expectNothingPrivate(reader);
    await button(reader, 'All findings').click();
    await expect(opened(reader)).toBeVisible();
    await expectNothingPrivate(reader);
    expect(seen.filter((entry) => /^error|\/api\//.test(entry))).toEqual([]);

    await button(page, 'Close').click();
    await button(page, 'Share').click();
    await expect(button(page, 'Create link')).toBeEnabled();
    await expect(dialog(page)).not.toContainText(link);
    const listed = page.getByRole('listitem').filter({ hasText: '(this snapshot)' });
    await listed.getByRole('button', { name: 'Revoke' }).click();
    await expect(listed).toHaveCount(0);

    for (const dead of [link, '/s', '/s/', '/s/unknown', '/s/a/b']) {
      expect((await reader.goto(new URL(dead, link).href))?.status(), dead).toBe(404);
      await expect(reader.getByText('This link is incomplete, has expired or was revoked.')).toBeVisible();
      await expect(reader.getByRole('link')).toHaveCount(0);
    }
  });

  test('pseudonyms are previewed, and the link opens on the same finding in the new names', async ({
    page,
    browser,
  }) => {
    const card = '[data-finding]:has(> button:has-text("10.0.2.15"))';
    await button(page, 'List all').click();
    await panel(page).locator(card).getByRole('button').first().click();
    await expect(opened(page)).toContainText(REAL);
    await button(page, 'Share').click();
    await page.getByRole('switch', { name: 'Use pseudonyms' }).check();
    const preview = page.getByRole('region', { name: 'Preview' });
    await expect(preview).toContainText('192.168.56.23');
    await expect(preview.getByRole('heading', { name: 'Fix' })).toBeVisible();
    await expect(preview).not.toContainText(REAL);
    await expect(dialog(page)).toContainText('Kept: private addresses');
    await expect(button(page, 'PNG picture')).toHaveCount(0);
    for (const name of ['Download HTML file', 'Snapshot file', 'Markdown file', 'CSV file']) {
      const text = await readFile(await download(page, name), 'utf8');
      expect(text, name).toContain('192.168.56.23');
      expect(text, name).not.toContain(REAL);
    }

    const { reader } = await stranger(browser);
    await reader.goto(await createLink(page));
    await expect(reader).toHaveURL(/finding=/);
    await expect(opened(reader)).toContainText('10.0.2.15');
    expect(await reader.content()).not.toContain(REAL);
  });

  test('the HTML file works with no network, and keeps a report’s text as text', async ({
    page,
    browser,
  }) => {
    const said = await verdict(page).innerText();
    await machine(page, REAL).click();
    await button(page, 'Share').click();
    const file = pathToFileURL(await download(page, 'Download HTML file')).href;

    const { reader, seen } = await stranger(browser, { offline: true });
    await reader.goto(file);
    await expect(verdict(reader)).toHaveText(said);
    await expect(opened(reader)).toContainText('10.0.2.15');
    await machine(reader, 'worker-4').click();
    await expect(panel(reader)).toContainText(MARKUP);
    await expect(reader).toHaveTitle('Snapshot · Plumbline');
    await openView(reader, 'Nodes');
    await expect(reader.getByRole('row', { name: /worker-5/ })).toBeVisible();
    await reader.keyboard.press('/');
    await reader.getByRole('combobox').fill('192.168.56.25');
    await reader.getByRole('option', { name: /worker-5/ }).click();
    await expect(panel(reader).getByRole('heading', { name: 'worker-5' })).toBeVisible();
    await expectNothingPrivate(reader);
    await expect(reader.locator('meta[http-equiv]')).toHaveAttribute('content', /^default-src 'none'/);
    expect(seen).toEqual([file]);
  });

  test('a snapshot file is imported from the start page, and a damaged one is refused', async ({
    page,
    server,
  }) => {
    const [said, original] = [await verdict(page).innerText(), page.url()];
    await button(page, 'Share').click();
    const file = await download(page, 'Snapshot file');

    await page.goto(`${server.url}/start`);
    await expect(page.getByText('Earlier diagnoses')).toBeVisible();
    const picker = page.getByLabel('Snapshot file', { exact: true });
    const buffer = (await readFile(file)).subarray(0, 2000);
    await picker.setInputFiles({ name: 'cut.json', mimeType: 'application/json', buffer });
    await expect(page.getByRole('main').getByRole('alert')).toContainText(
      /cut\.json was not imported.*damaged/,
    );
    await picker.setInputFiles(file);
    await expect(verdict(page)).toHaveText(said);
    expect(page.url()).not.toBe(original);
  });

  test('Markdown is copied, and the picture shows the map with its faults in red', async ({
    page,
    context,
  }) => {
    await context.grantPermissions(['clipboard-read', 'clipboard-write']);
    await button(page, 'Share').click();
    await button(page, 'Copy Markdown').click();
    await expect(button(page, 'Copied')).toBeVisible();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toContain(REAL);

    // Without its fonts, the picture cuts names short.
    const font = page.waitForResponse(
      (response) => response.request().resourceType() === 'fetch' && response.url().includes('.woff2'),
    );
    const png = await readFile(await download(page, 'PNG picture'), 'base64');
    expect((await font).status()).toBeLessThan(400);
    const redPixels = await page.evaluate(async (encoded) => {
      const image = Object.assign(new Image(), { src: `data:image/png;base64,${encoded}` });
      await image.decode();
      const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d');
      canvas?.drawImage(image, 0, 0);
      const pixels = canvas?.getImageData(0, 0, image.width, image.height).data ?? new Uint8ClampedArray();
      return pixels.filter((red, at) => at % 4 === 0 && red > 180 && pixels[at + 1] < 70).length;
    }, png);
    expect(redPixels).toBeGreaterThan(1000);
  });
});

test('with --public-url the link comes first, and uses that URL', async ({ page }) => {
  const server = await startServer({ args: ['--public-url', 'https://plumbline.example'] });
  try {
    const body = new FormData();
    body.append('files', new Blob([buildCluster().dump()]), 'cluster.json');
    const { id } = await (await server.fetch('/api/v1/snapshots', { method: 'POST', body })).json();
    await page.setExtraHTTPHeaders({ Authorization: `Bearer ${server.token}` });
    await page.goto(`${server.url}/snapshots/${id}`);
    await button(page, 'Share').click();
    expect(await createLink(page)).toMatch(/^https:\/\/plumbline\.example\/s\/\S+$/);
    await expect(dialog(page).getByRole('heading', { level: 3 }).first()).toHaveText('Link');
    await expect(dialog(page)).not.toContainText('only people on this machine');
  } finally {
    await server.stop();
  }
});
