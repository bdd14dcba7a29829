import { expect, test } from 'vitest';
import { failureOf } from '@/lib/sources/failure';
import { refusalOf } from '@/lib/sources/http-guard';

const SERVER = 'https://api.example:6443';
const errorWith = (code: string) => Object.assign(new Error('failed'), { code });

test.each([
  ['ENOTFOUND', 'dns'],
  ['EAI_AGAIN', 'dns'],
  ['EHOSTUNREACH', 'no-route'],
  ['ETIMEDOUT', 'timeout'],
  ['CERT_NOT_YET_VALID', 'server-certificate-expired'],
  ['ERR_SSL_TLSV13_ALERT_CERTIFICATE_REQUIRED', 'credential-refused'],
  ['ERR_SSL_SSLV3_ALERT_CERTIFICATE_EXPIRED', 'credential-expired'],
])('names %s as %s, with the server and a hint', (thrown, code) => {
  const failure = failureOf(new AggregateError([errorWith(thrown)]), SERVER);
  expect(failure).toMatchObject({ code, message: expect.stringContaining(SERVER), hint: expect.any(String) });
  expect(failure.notYetValid ?? false).toBe(thrown === 'CERT_NOT_YET_VALID');
});

test('keeps the words of an error that it does not know', () => {
  expect(failureOf(new Error('out of sockets'), SERVER).message).toContain('out of sockets');
});

test.each(['169.254.169.254', '::ffff:169.254.169.254', 'fe80::1%eth0', 'fd00:ec2::254', '100.100.100.200'])(
  'refuses a name that resolves to %s, even among other addresses',
  (address) => {
    expect(refusalOf('api.example', ['10.0.0.1', address])?.failure).toMatchObject({ code: 'configuration' });
  },
);

test('allows other addresses, and names that are yet to be resolved', () => {
  expect(refusalOf('api.example', ['api.example', '10.0.0.1', '127.0.0.1', 'fd00::1'])).toBeUndefined();
});
