import { expect, it } from 'vitest';
import { proxyFor } from '@/lib/sources/kubernetes/proxy';

const proxyOf = (server: string, NO_PROXY: string, proxyUrl?: string) =>
  proxyFor(new URL(server), proxyUrl, { https_proxy: 'proxy.example:3128', NO_PROXY })?.origin;

it.each([
  ['https://10.1.2.3:6443', 'localhost, 10.0.0.0/8'],
  ['https://10.1.2.3:6443', '10.1.2.3:6443'],
  ['https://[fd00::1]:6443', 'fd00::/8'],
  ['https://[fd00::1]:6443', '[fd00::1]:6443'],
  ['https://api.corp.example', 'CORP.example'],
  ['https://api.corp.example', '*.corp.example'],
  ['https://api.corp.example', '*'],
  ['https://127.0.0.1:6443', ''],
  ['http://10.1.2.3:8080', ''],
])('goes straight to %s with NO_PROXY=%s', (server, noProxy) => {
  expect(proxyOf(server, noProxy)).toBeUndefined();
});

it.each([
  ['https://10.1.2.3:6443', '192.168.0.0/16,10.1.2.3:443,'],
  ['https://corp.example', '.corp.example'],
  ['https://notcorp.example', 'corp.example'],
])('takes the proxy to %s with NO_PROXY=%s', (server, noProxy) => {
  expect(proxyOf(server, noProxy)).toBe('http://proxy.example:3128');
});

it("prefers the kubeconfig's proxy, and refuses one of an unknown kind", () => {
  expect(proxyOf('https://127.0.0.1:6443', '*', 'https://own.example')).toBe('https://own.example');
  expect(() => proxyOf('https://a.example', '', 'ftp://own.example')).toThrow('proxy-url is not');
});
