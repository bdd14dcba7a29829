import { expect } from '@playwright/test';
import { passesAxe } from './axe';
import { openView, test } from './pages';

const BAD_GATEWAY = { status: 502, contentType: 'text/html', body: '<h1>Bad Gateway</h1>' };

test('a page says that it is loading, then why it failed, and can try again', async ({
  page,
  server,
  openDump,
}) => {
  await openDump({ masters: 1, workers: 1 });
  const [{ name }] = (await (await server.fetch('/api/v1/examples')).json()).examples;
  const pages = [
    { path: new URL(page.url()).pathname, needs: '**/api/v1/snapshots/*', then: /No problems|worker-1/ },
    { path: `/examples/${name}`, needs: '**/api/v1/examples/*/report', then: /This is an example|cp1/ },
    { path: '/clusters/gone', needs: '**/api/v1/clusters/*/report*', then: /Not found/ },
    { path: '/clusters/gone/join', needs: '**/api/v1/clusters/*/joins', then: /Not found/ },
    { path: '/joins/gone', needs: '**/api/v1/joins/*', then: /Not found/ },
  ];
  const main = page.getByRole('main');
  for (const { path, needs, then } of pages) {
    let fail: () => void;
    const failing = new Promise<void>((resolve) => (fail = resolve));
    await page.route(needs, (route) => failing.then(() => route.fulfill(BAD_GATEWAY)));
    await page.goto(server.url + path);
    await expect(main).toContainText(/Reading .*…/);
    fail();
    await expect(main.getByRole('alert')).toContainText('answered with status 502');
    await passesAxe(page, `${path}, failed`);
    await page.unroute(needs);
    // Some pages also keep asking by themselves.
    await main
      .getByRole('button', { name: 'Try again' })
      .evaluateAll((buttons) => buttons.forEach((button) => button.click()));
    await expect(main).toContainText(then);
  }
});

test('a view with nothing to show says why', async ({ page, server, openDump }) => {
  await openDump({ masters: 1, workers: 0 });
  await openView(page, 'Links');
  await expect(page.getByRole('main')).toContainText(/no links|two machines/i);
  await openView(page, 'Nodes');
  await page.getByRole('searchbox').fill('nobody');
  await expect(page.getByRole('main')).toContainText(/No (machine|node)s? match/);
  await page.goto(`${server.url}/audit?before=1`);
  await expect(page.getByRole('main')).toContainText(/Nothing/);
});
