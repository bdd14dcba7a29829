import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import http, { type RequestListener } from 'node:http';
import https from 'node:https';
import type { AddressInfo, Server } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { request } from '@/lib/sources/http';
import { makeAuthority } from '@/tests/lab/etcd-lab';

const LIMITS = { timeoutMs: 20_000, maxBytes: 1000 };
const GZIP = { 'content-encoding': 'gzip' };

async function addressOf(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const serve = async (answer: RequestListener) => `http://${await addressOf(http.createServer(answer))}`;
const failing = (url: string, options = {}) =>
  request(url, { ...LIMITS, ...options }).catch((error) => error.failure);

test('sends headers, and unpacks gzip', async () => {
  const url = await serve(({ headers }, response) =>
    response.writeHead(200, GZIP).end(gzipSync(`${headers.accept} ${headers['accept-encoding']} é`)),
  );
  expect((await request(url, { ...LIMITS, headers: { accept: 'text/plain' } })).body).toBe(
    'text/plain gzip é',
  );
});

test('does not follow a redirect', async () => {
  const url = await serve((_request, response) => response.writeHead(302, { location: '/elsewhere' }).end());
  expect((await request(url, LIMITS)).status).toBe(302);
});

test('times out on a body that never ends', async () => {
  const url = await serve((_request, response) => response.write('a start'));
  expect(await failing(url, { timeoutMs: 300 })).toMatchObject({ code: 'timeout' });
});

const answers: [string, RequestListener][] = [
  ['too-large', (_request, response) => response.writeHead(200, GZIP).end(gzipSync('a'.repeat(100_000)))],
  ['malformed', (_request, response) => response.writeHead(200, GZIP).end('not gzip')],
  ['reset', (_request, response) => response.write('a start', () => response.destroy())],
];
test.each(answers)('names an answer that is %s', async (code, answer) => {
  expect(await failing(await serve(answer))).toMatchObject({ code });
});

test('names https against http', async () => {
  const url = await serve((_request, response) => response.end());
  expect(await failing(url.replace('http', 'https'))).toMatchObject({ code: 'not-tls' });
});

test.each([
  [{ days: -1 }, { code: 'server-certificate-expired' }],
  [
    { names: 'DNS:a.invalid,IP:fd00::1' },
    { code: 'name-not-in-certificate', certificateNames: ['a.invalid', 'fd00::1'] },
  ],
])("names the fault of a server's certificate with %o, through an agent", async (fault, failure) => {
  const dir = await mkdtemp(path.join(tmpdir(), 'plumbline-tls-'));
  onTestFinished(() => rm(dir, { recursive: true }));
  const { caFile, issue } = await makeAuthority(dir, 'ca');
  const { certFile, keyFile } = await issue('server', fault);
  const server = https.createServer({ cert: await readFile(certFile), key: await readFile(keyFile) });
  const agent = new https.Agent({ ca: await readFile(caFile) });
  expect(await failing(`https://${await addressOf(server)}`, { agent })).toMatchObject(failure);
});
