import { expect, test } from 'vitest';
import { localPath, seal, SESSION_SECONDS, unseal } from '@/lib/server/login/session';

const HOW = { purpose: 'session', token: 'the-token', now: new Date('2030-01-01') };
const USER = { name: 'zoë', role: 'viewer' };
const session = seal(USER, SESSION_SECONDS.token, HOW);

test('a session lasts thirty days', () => {
  expect(unseal(session, { ...HOW, now: new Date('2030-01-30') })).toEqual(USER);
  expect(unseal(session, { ...HOW, now: new Date('2030-02-01') })).toBeUndefined();
});

test.each([{ token: 'another' }, { purpose: 'attempt' }])('it does not open with %j', (change) => {
  expect(unseal(session, { ...HOW, ...change })).toBeUndefined();
});

const promoted = session.replace(
  /\..*\./,
  `.${Buffer.from('{"name":"zoë","role":"operator"}').toString('base64url')}.`,
);

test.each(['', 'the-token', `9${session}`, session.slice(0, -1), promoted])('"%s" is no session', (value) => {
  expect(unseal(value, HOW)).toBeUndefined();
});

test.each([
  ['/clusters/a%2Fb?node=w1#fix', '/clusters/a%2Fb?node=w1#fix'],
  ['/caf\u00e9\r\nX: y', '/caf%C3%A9X:%20y'],
  ['', '/'],
  ['https://example.com/a', '/'],
  ['//example.com/a', '/'],
  ['/\\example.com/a', '/'],
  ['/\t/example.com/a', '/'],
  ['/.//example.com/a', '/'],
])('after logging in, %j leads to %s', (next, path) => {
  expect(localPath(next)).toBe(path);
});
