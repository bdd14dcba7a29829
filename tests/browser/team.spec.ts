import { expect, test, type Page } from '@playwright/test';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { tmpdir } from 'node:os';
import path from 'node:path';
import Provider from 'oidc-provider';
import { verdict } from './pages';
import { makeAuthority } from '@/tests/lab/etcd-lab';
import { freePorts } from '@/tests/lab/lab';
import { startServer, type TestServer } from '@/tests/lab/server';
import { buildCluster } from '@/tests/support/cluster';

const GROUPS = { operator: ['staff', 'platform'], viewer: ['staff'], stranger: ['sales'] };

const folder = mkdtempSync(path.join(tmpdir(), 'plumbline-team-'));
const file = (name: string) => path.join(folder, name);
const listeners: http.Server[] = [];
let server: TestServer;
let site: string;
let snapshot: string;

test.use({ ignoreHTTPSErrors: true });

function providerAt(issuer: string) {
  const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });
  return new Provider(issuer, {
    clients: [
      { client_id: 'plumbline', client_secret: 'a:secret', redirect_uris: [`${site}/login/oidc/callback`] },
    ],
    jwks: { keys: [key] },
    cookies: { keys: ['test'] },
    claims: { email: ['email'], profile: ['groups'] },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: `${sub}@example.com`, groups: GROUPS[sub] }),
    }),
  });
}

/** Ends TLS, and passes on what the usual proxies do. */
const proxy: http.RequestListener = (request, response) => {
  const headers = { ...request.headers, 'x-forwarded-proto': 'https' };
  const upstream = http.request(server.url + request.url, { method: request.method, headers }, (answer) =>
    answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
  );
  request.pipe(upstream.on('error', () => response.destroy()));
};

test.beforeAll(async () => {
  const port = await freePorts(2);
  const issuer = `https://127.0.0.1:${port + 1}`;
  site = `https://localhost:${port}`;
  const { caFile, issue } = await makeAuthority(folder, 'ca');
  const { keyFile, certFile } = await issue('server');
  const tls = { key: readFileSync(keyFile), cert: readFileSync(certFile) };
  for (const [at, listener] of [proxy, providerAt(issuer).callback()].entries()) {
    listeners.push(https.createServer(tls, listener).listen(port + at, '127.0.0.1'));
    await once(listeners[at], 'listening');
  }
  writeFileSync(file('secret'), 'a:secret\n');
  const oidc = {
    issuer,
    clientId: 'plumbline',
    clientSecretFile: 'secret',
    operators: ['platform'],
    viewers: ['staff'],
  };
  writeFileSync(file('plumbline.yaml'), JSON.stringify({ oidc }));
  server = await startServer({
    args: ['--public-url', site, '--config', file('plumbline.yaml')],
    env: { NODE_EXTRA_CA_CERTS: caFile },
  });
  snapshot = (
    await (await server.fetch('/api/v1/snapshots', { method: 'POST', body: buildCluster().dump() })).json()
  ).id;
});

test.afterAll(async () => {
  await server?.stop();
  for (const listener of listeners) listener.close().closeAllConnections();
  rmSync(folder, { recursive: true });
});

// The provider's own pages ask for a web font.
test.beforeEach(({ context }) =>
  context.route(
    ({ hostname }) => !['localhost', '127.0.0.1'].includes(hostname),
    (route) => route.abort(),
  ),
);

async function logIn(page: Page, name: string) {
  await page.goto(`${site}/snapshots/${snapshot}?view=nodes`);
  await page.getByRole('link', { name: /team’s account/ }).click();
  await page.locator('[name=login]').fill(name);
  await page.locator('[name=password]').fill('any');
  await page.getByRole('button', { name: 'Sign-in' }).click();
  await page.getByRole('button', { name: 'Continue' }).click();
}

const share = (page: Page) =>
  page.evaluate(async (id) => {
    const response = await fetch(`/api/v1/snapshots/${id}/shares`, { method: 'POST' });
    return { status: response.status, body: await response.json() };
  }, snapshot);

test('behind a TLS proxy, an operator logs in, comes back to the page, and is named in the audit list', async ({
  page,
  context,
}) => {
  await logIn(page, 'operator');
  await expect(page).toHaveURL(`${site}/snapshots/${snapshot}?view=nodes`);
  await expect(page.getByRole('table', { name: 'Nodes' })).toBeVisible();
  expect(await context.cookies(site)).toMatchObject([{ secure: true, httpOnly: true }]);
  expect(await share(page)).toMatchObject({
    status: 201,
    body: { url: expect.stringContaining(`${site}/s/`) },
  });
  await page.goto(`${site}/audit`);
  await expect(page.getByRole('listitem').first()).toContainText('operator@example.com made a share link');
  await page.screenshot({ path: test.info().outputPath('audit.png') });
});

test('after logging out, a copy of the cookie opens nothing', async ({ page, context }) => {
  await logIn(page, 'operator');
  // The switcher of the page that is still loading is replaced, with its menu.
  await expect(verdict(page)).toBeVisible();
  const copy = await context.cookies(site);
  await page.getByRole('button', { name: /^Switch cluster/ }).click();
  await page.getByRole('menuitem', { name: 'Log out' }).click();
  await expect(page).toHaveURL(/\/login$/);
  await context.addCookies(copy);
  expect((await share(page)).status).toBe(401);
});

test('a viewer reads, and is told why nothing else is allowed', async ({ page }) => {
  await logIn(page, 'viewer');
  await expect(page).toHaveURL(/snapshots/);
  await expect(verdict(page)).toBeVisible();
  for (const name of ['Add evidence', 'Delete', 'Pin', 'Run today’s checks'])
    await expect(page.getByRole('button', { name })).toHaveCount(0);
  await page.getByRole('button', { name: 'Share' }).click();
  await expect(page.getByRole('button', { name: 'Download HTML file' })).toBeEnabled();
  await expect(page.getByRole('button', { name: 'Create link' })).toBeDisabled();
  await expect(page.getByText('Only an operator can make a link.')).toBeVisible();
  await page.screenshot({ path: test.info().outputPath('viewer.png') });

  const error = {
    code: 'operator-required',
    message: expect.stringContaining('viewer@example.com is a viewer'),
  };
  expect(await share(page)).toEqual({ status: 403, body: { error } });
  for (const [method, route] of [
    ['DELETE', `snapshots/${snapshot}`],
    ['POST', 'clusters/x/evidence'],
    ['POST', 'clusters/x/joins'],
    ['POST', 'clusters/x/host-names'],
    ['POST', `snapshots/${snapshot}/host-names`],
  ]) {
    const status = await page.evaluate(
      async ([method, route]) => (await fetch(`/api/v1/${route}`, { method })).status,
      [method, route],
    );
    expect([route, status]).toEqual([route, 403]);
  }
});

test('someone in no such group gets no session', async ({ page, context }) => {
  await logIn(page, 'stranger');
  await expect(page.getByText('None of your groups')).toBeVisible();
  expect(await context.cookies(site)).toEqual([]);
  await page.screenshot({ path: test.info().outputPath('login.png') });
});

test('a callback that this browser did not begin is refused', async ({ page }) => {
  await page.goto(`${site}/login/oidc/callback?code=x&state=y`);
  await expect(page.getByText('That login took too long')).toBeVisible();
  await page.goto(`${site}/login/oidc`);
  await page.goto(`${site}/login/oidc/callback?code=x&state=y`);
  await expect(page.getByText('provider failed')).toBeVisible();
});
