import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { kubeconfigText } from '@/tests/lab/kubeconfigs';
import { freePorts } from '@/tests/lab/lab';
import { startServer, type TestServer } from '@/tests/lab/server';
import { buildCluster } from '@/tests/support/cluster';

let server: TestServer;

beforeAll(async () => {
  server = await startServer({ args: ['--public-url', 'https://plumbline.example.com'] });
});
afterAll(() => server?.stop());

const filesNamed = (name: string) =>
  readdirSync('app', { recursive: true, encoding: 'utf8' }).filter(
    (file) => path.basename(file) === name && !file.startsWith('_'),
  );

const urlOf = (file: string) =>
  `/${path.dirname(file)}`.replace(/\/(\.$|\(.*?\))/g, '').replace(/\[+.*?\]+/g, 'x') || '/';

const ROUTES = filesNamed('route.ts').flatMap((file) => {
  const methods = readFileSync(path.join('app', file), 'utf8').match(/\b(GET|POST|PUT|PATCH|DELETE)\b/g);
  return [...new Set(methods)].map((method) => [method, urlOf(file)] as const);
});
const PAGES = filesNamed('page.tsx').map(urlOf);
const PUBLIC = [
  '/healthz',
  '/login',
  '/login/link',
  '/login/oidc',
  '/login/oidc/callback',
  '/api/v1/session',
  '/s/x',
];

const anonymous = (route: string, init: RequestInit = {}) =>
  fetch(server.url + route, { redirect: 'manual', ...init });

const submit = (fields: Record<string, string>, headers = {}) =>
  anonymous('/api/v1/session', { method: 'POST', body: new URLSearchParams(fields), headers });

const cookieFrom = (response: Response) => ({
  cookie: response.headers.get('set-cookie')?.split(';')[0] ?? '',
});

/** fetch does not let its caller choose the Host header. */
const statusWith = (headers: Record<string, string>, method: string, route: string) =>
  new Promise((resolve, reject) => {
    const options = { method, headers: { authorization: `Bearer ${server.token}`, ...headers } };
    request(server.url + route, options, (response) => resolve(response.resume().statusCode))
      .on('error', reject)
      .end();
  });

describe('without a login', () => {
  test('the listing of app/ finds routes and pages', () => {
    expect(ROUTES).toContainEqual(['POST', '/api/v1/clusters/x/refresh']);
    expect(PAGES).toEqual(expect.arrayContaining(['/', '/s/x']));
  });

  test.each(ROUTES.filter(([, route]) => !PUBLIC.includes(route)))('%s %s is 401', async (method, route) => {
    for (const headers of [new Headers(), new Headers({ authorization: 'Bearer wrong' })]) {
      const response = await anonymous(route, { method, headers });
      expect([response.status, (await response.json()).error.code]).toEqual([401, 'login-required']);
    }
  });

  test.each(PAGES.filter((page) => !PUBLIC.includes(page)))('the page %s leads to the form', async (page) => {
    expect((await anonymous(page)).headers.get('location')).toMatch(/^\/login\b/);
  });

  test.each(['/healthz', '/login', '/icon.svg', '/robots.txt'])(
    '%s answers, with the security headers',
    async (route) => {
      const response = await anonymous(route);
      expect(response.status).toBe(200);
      expect(Object.fromEntries(response.headers)).toMatchObject({
        'keep-alive': 'timeout=95',
        'x-frame-options': 'DENY',
        'x-content-type-options': 'nosniff',
        'referrer-policy': 'same-origin',
      });
    },
  );

  test('a page links to the icon, and robots are kept out', async () => {
    expect(await (await anonymous('/login')).text()).toContain('<link rel="icon" href="/icon.svg"');
    expect((await anonymous('/icon.svg')).headers.get('content-type')).toBe('image/svg+xml');
    expect(await (await anonymous('/robots.txt')).text()).toContain('Disallow: /\n');
  });
});

describe.each([
  { kind: 'upload', query: '', allowed: ['GET /api/v1/collector', 'POST /api/v1/clusters/x/evidence'] },
  {
    kind: 'agent',
    query: '?for=agent',
    allowed: ['GET /api/v1/clusters/x/peers', 'POST /api/v1/clusters/x/agent-reports'],
  },
])('with an $kind token', ({ query, allowed }) => {
  const folder = mkdtempSync(path.join(tmpdir(), 'plumbline-access-'));
  let withCluster: TestServer;
  let headers: Record<string, string>;

  beforeAll(async () => {
    const kubeconfig = path.join(folder, 'config');
    writeFileSync(kubeconfig, kubeconfigText({ server: `https://127.0.0.1:${await freePorts()}` }, {}, 'x'));
    withCluster = await startServer({ args: ['--kubeconfig', kubeconfig] });
    const made = await withCluster.fetch(`/api/v1/clusters/x/upload-tokens${query}`, { method: 'POST' });
    headers = { authorization: `Bearer ${(await made.json()).token}` };
  });
  afterAll(async () => {
    await withCluster?.stop();
    rmSync(folder, { recursive: true });
  });

  const asHost = (method: string, route: string) =>
    fetch(withCluster.url + route, { method, headers, redirect: 'manual' });

  test.each(ROUTES.filter(([, route]) => !PUBLIC.includes(route)))('%s %s', async (method, route) => {
    const { status } = await asHost(method, route);
    expect(allowed.includes(`${method} ${route}`) ? [200, 400, 403, 422] : [401]).toContain(status);
  });

  test.each(PAGES.filter((page) => !PUBLIC.includes(page)))('the page %s leads to the form', async (page) => {
    expect((await asHost('GET', page)).headers.get('location')).toMatch(/^\/login\b/);
  });

  test('it is no share link', async () => {
    expect((await asHost('GET', `/s/${headers.authorization?.split(' ')[1]}`)).status).toBe(404);
  });

  test('it does not log in', async () => {
    const response = await asHost('GET', `/login/link?token=${headers.authorization?.split(' ')[1]}`);
    expect(response.headers.get('set-cookie')).toBeNull();
  });
});

describe('with a share link', () => {
  const LINK_HEADERS = {
    'x-robots-tag': 'noindex',
    'referrer-policy': 'no-referrer',
    'cache-control': expect.stringContaining('no-store'),
  };
  const post = async (route: string, body: string) =>
    (await server.fetch(`/api/v1/${route}`, { method: 'POST', body })).json();
  const newSnapshot = async () => (await post('snapshots', buildCluster().dump())).id;
  let snapshot: string;
  let secret: string;

  async function share(id: string, options = {}) {
    const made = await post(`snapshots/${id}/shares`, JSON.stringify(options));
    return { ...made, secret: made.url.split('/').at(-1) };
  }

  /** The secret in every place where a credential could be looked for, aimed at the snapshot that it shows. */
  const asReader = (method: string, route: string) =>
    anonymous(`${route.replace('/snapshots/x', `/snapshots/${snapshot}`)}?token=${secret}`, {
      method,
      headers: {
        authorization: `Bearer ${secret}`,
        cookie: `plumbline_session_${new URL(server.url).port}=${secret}`,
        referer: `${server.url}/s/${secret}`,
      },
    });

  beforeAll(async () => {
    snapshot = await newSnapshot();
    ({ secret } = await share(snapshot));
  });

  test('it is at the public URL, lasts a week, and opens with no login and no cookie', async () => {
    const { url, expiresAt, secret: own } = await share(snapshot);
    expect(url).toMatch(/^https:\/\/plumbline\.example\.com\/s\/[\da-f]{48}$/);
    expect((Date.parse(expiresAt) - Date.now()) / 86_400_000).toBeCloseTo(7, 1);
    const response = await anonymous(`/s/${own}`);
    expect([response.status, response.headers.get('set-cookie')]).toEqual([200, null]);
    expect(Object.fromEntries(response.headers)).toMatchObject(LINK_HEADERS);
    const page = await response.text();
    expect(page).toContain('worker-5');
    expect(page).not.toContain(snapshot);
  });

  test.each(ROUTES.filter(([, route]) => !PUBLIC.includes(route)))('%s %s is 401', async (method, route) => {
    expect((await asReader(method, route)).status).toBe(401);
  });

  test.each(PAGES.filter((page) => !PUBLIC.includes(page)))('the page %s leads to the form', async (page) => {
    expect((await asReader('GET', page)).headers.get('location')).toMatch(/^\/login\b/);
  });

  test('it does not log in', async () => {
    for (const { headers } of [await asReader('GET', '/login/link'), await submit({ token: secret })]) {
      expect(headers.get('set-cookie')).toBeNull();
    }
  });

  test('every kind of dead link gets the same 404', async () => {
    const expired = await share(snapshot, { expiresInSeconds: 1 });
    const revoked = await share(snapshot);
    await server.fetch(`/api/v1/shares/${revoked.id}`, { method: 'DELETE' });
    const deleted = await newSnapshot();
    const orphaned = await share(deleted);
    await server.fetch(`/api/v1/snapshots/${deleted}`, { method: 'DELETE' });
    while (Date.now() <= Date.parse(expired.expiresAt)) await delay(100);

    const once = [expired, revoked, orphaned].map((link) => link.secret);
    const malformed = ['', '%', '%00', 'a/b', secret.slice(1), `${secret}.`, 'a'.repeat(4000)];
    const pages = new Set();
    for (const dead of ['0'.repeat(48), ...once, ...malformed]) {
      const response = await anonymous(`/s/${dead}`);
      expect([dead, response.status]).toEqual([dead, 404]);
      expect(Object.fromEntries(response.headers)).toMatchObject(LINK_HEADERS);
      // Next's own data repeats the address that was asked for.
      pages.add((await response.text()).replace(/<script.*?<\/script>|<[^>]*>/gs, ''));
    }
    expect(pages.size).toBe(1);
  });
});

describe('logging in', () => {
  test('the link sets a cookie that is not the token, and leaves a clean URL', async () => {
    const response = await anonymous(`/login/link?token=${server.token}`);
    expect([response.status, response.headers.get('location')]).toEqual([303, '/']);
    expect(response.headers.get('set-cookie')).toMatch(/HttpOnly; SameSite=lax/);
    expect(response.headers.get('set-cookie')).not.toMatch(new RegExp(`Secure|${server.token}`));
    expect((await anonymous('/api/v1/clusters', { headers: cookieFrom(response) })).status).toBe(200);
  });

  test('through the HTTPS public URL, the cookie is Secure', async () => {
    expect(server.loginUrl).toMatch(/^https:\/\/plumbline\.example\.com\/login\/link\?token=/);
    const response = await submit({ token: server.token }, { origin: 'https://plumbline.example.com' });
    expect(response.headers.get('set-cookie')).toContain('Secure');
  });

  test.each([
    ['/clusters/a%2Fb?node=w1', '/clusters/a%2Fb?node=w1'],
    ['//example.com/', '/'],
  ])('the form takes a pasted token, and next=%s leads to %s', async (next, location) => {
    const response = await submit({ token: ` ${server.token}\n`, next });
    expect(response.headers.get('location')).toBe(location);
    expect((await anonymous('/api/v1/clusters', { headers: cookieFrom(response) })).status).toBe(200);
  });

  test('a wrong token leads back to the form, with no cookie', async () => {
    for (const { headers } of [await submit({ token: 'wrong' }), await anonymous('/login/link')]) {
      expect([headers.get('location'), headers.get('set-cookie')]).toEqual(['/login?error=1', null]);
    }
  });

  test('logging out removes the cookie, and ends that session alone', async () => {
    const logIn = async () => cookieFrom(await submit({ token: server.token }));
    const [headers, other] = [await logIn(), await logIn()];
    const response = await anonymous('/api/v1/session', { method: 'DELETE', headers });
    expect(response.status).toBe(204);
    expect(response.headers.get('set-cookie')).toMatch(/^plumbline_session_\d+=; Path=\/;.*1970/);
    expect((await anonymous('/api/v1/clusters', { headers })).status).toBe(401);
    expect((await anonymous('/checks', { headers })).headers.get('location')).toMatch(/^\/login\b/);
    expect((await anonymous('/api/v1/clusters', { headers: other })).status).toBe(200);
  });

  test('PLUMBLINE_TOKEN sets the token, and is not written down', async () => {
    const chosen = await startServer({ env: { PLUMBLINE_TOKEN: 'a+b/c= &d-and-so-on\n' } });
    onTestFinished(async () => void (await chosen.stop()));
    expect(chosen.token).toBe('a+b/c= &d-and-so-on');
    expect((await chosen.fetch('/api/v1/clusters')).status).toBe(200);
    expect((await fetch(chosen.loginUrl, { redirect: 'manual' })).headers.get('location')).toBe('/');
    expect(readdirSync(chosen.dataDir)).not.toContain('token');
  });
});

describe('Host and Origin', () => {
  const everything = [...ROUTES, ...PAGES.map((page) => ['GET', page] as const)];

  test.each(everything)('%s %s refuses another site, even with the token', async (method, route) => {
    expect(await statusWith({ host: 'other.example.com' }, method, route)).toBe(403);
    expect(await statusWith({ origin: 'https://other.example.com' }, method, route)).toBe(403);
  });

  test.each([
    ['localhost:9000', 'http://localhost:9000'],
    ['plumbline.example.com', 'https://plumbline.example.com'],
  ])('a tunnel or proxy may send Host %s', async (host, origin) => {
    expect(await statusWith({ host, origin }, 'GET', '/api/v1/clusters')).toBe(200);
  });
});
