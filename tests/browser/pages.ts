import { expect, test as base, type Locator, type Page } from '@playwright/test';
import { startServer, type TestServer } from '@/tests/lab/server';
import { buildCluster, type ClusterShape, type TestCluster } from '@/tests/support/cluster';
import { probedHosts, type Probing } from '@/tests/support/probed-hosts';

type OpenDump = (
  shape?: ClusterShape,
  change?: (cluster: TestCluster) => unknown,
  probing?: Probing,
) => Promise<void>;

/** Tests of the built app with no cluster. Each fails on a script error, a breach of the page's policy, or a request that leaves the machine. */
export const test = base.extend<{ openDump: OpenDump }, { server: TestServer }>({
  server: [
    async ({}, provide) => {
      const server = await startServer();
      await provide(server);
      await server.stop();
    },
    { scope: 'worker' },
  ],
  page: async ({ page }, provide) => {
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on(
      'console',
      (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()),
    );
    page.on('request', (request) => {
      if (new URL(request.url()).hostname !== '127.0.0.1') faults.push(`requested ${request.url()}`);
    });
    await provide(page);
    expect(faults).toEqual([]);
  },
  openDump: async ({ page, server }, provide) => {
    await provide(async (shape, change, probing) => {
      const cluster = buildCluster(shape);
      change?.(cluster);
      const body = new FormData();
      body.append('files', new Blob([cluster.dump()]), 'cluster.json');
      for (const { name, text } of probing ? probedHosts(cluster, probing) : [])
        body.append('files', new Blob([text]), name);
      const { id } = await (await server.fetch('/api/v1/snapshots', { method: 'POST', body })).json();
      await page.request.get(server.loginUrl, { maxRedirects: 0 });
      await page.goto(`${server.url}/snapshots/${id}`);
      await expect(page.locator('[data-machine]').first()).toBeVisible();
    });
  },
});

export const machine = (page: Page, name: string) => page.locator(`[data-machine="${name}"]`);

export const panel = (page: Page) => page.getByRole('complementary', { name: 'Details' });

export const verdict = (page: Page) => page.getByRole('heading', { level: 1 });

export const openView = (page: Page, name: string) =>
  page.getByRole('navigation', { name: 'Views' }).getByRole('link', { name }).click();

export async function boxOf(locator: Locator) {
  const box = await locator.boundingBox();
  if (!box) throw new Error(`${locator} is not drawn`);
  return box;
}
