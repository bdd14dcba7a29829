import { expect, test } from 'vitest';
import { urlOf } from '@/lib/net/site';
import { whyForeign } from '@/lib/server/site';

const SITES = {
  loopback: { host: '127.0.0.1', port: 7586 },
  everywhere: { host: '0.0.0.0', port: 7586 },
  named: { host: 'ops.lan', port: 7586 },
  proxied: { host: '127.0.0.1', port: 7586, publicUrl: 'https://plumbline.example.com' },
};

test.each([
  ['loopback', '127.0.0.1:7586', true],
  ['loopback', 'LOCALHOST:9000', true],
  ['loopback', '[::1]:7586', true],
  ['loopback', '192.0.2.7:7586', false],
  ['loopback', 'localhost.example.com:7586', false],
  ['loopback', '127.0.0.1.example.com', false],
  ['loopback', undefined, false],
  ['everywhere', '192.0.2.7:7586', true],
  ['everywhere', '[2001:db8::7]:7586', true],
  ['everywhere', 'other.example.com:7586', false],
  ['everywhere', 'plumbline.tools.svc:7586', true],
  ['everywhere', 'plumbline.tools.svc.cluster.local', true],
  ['everywhere', 'tools.svc.example.com', false],
  ['loopback', 'plumbline.tools.svc:7586', false],
  ['named', 'ops.lan:7586', true],
  ['proxied', 'plumbline.example.com', true],
  ['proxied', 'plumbline.example.com.example.net', false],
])('the %s site answers to Host %s: %s', (site, host, answers) => {
  expect(whyForeign(SITES[site], { host })?.code).toBe(answers ? undefined : 'unknown-host');
});

test.each([
  ['loopback', 'http://127.0.0.1:7586', true],
  ['loopback', 'http://127.0.0.1:3000', false],
  ['loopback', 'https://example.com', false],
  ['loopback', 'null', false],
  ['proxied', 'https://plumbline.example.com', true],
  ['proxied', 'http://plumbline.example.com', false],
])('the %s site takes requests from %s: %s', (site, origin, takes) => {
  const refusal = whyForeign(SITES[site], { host: '127.0.0.1:7586', origin });
  expect(refusal?.code).toBe(takes ? undefined : 'foreign-origin');
});

test.each([
  [SITES.everywhere, 'http://127.0.0.1:7586'],
  [SITES.proxied, 'https://plumbline.example.com'],
  [{ host: '::', port: 80 }, 'http://[::1]:80'],
  [{ host: '2001:db8::7', port: 80 }, 'http://[2001:db8::7]:80'],
])('the link to %o is one that it answers to', (site, url) => {
  expect(urlOf(site)).toBe(url);
  expect(whyForeign(site, { host: new URL(url).host })).toBeUndefined();
});
