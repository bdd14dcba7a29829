import { expect, test } from 'vitest';
import { isSession, localPath, newSession } from '@/lib/server/session';

const START = new Date('2030-01-01');
const session = newSession('the-token', START);

test('a session lasts thirty days', () => {
  expect(isSession(session, 'the-token', new Date('2030-01-30'))).toBe(true);
  expect(isSession(session, 'the-token', new Date('2030-02-01'))).toBe(false);
});

test('a new token ends a session', () => {
  expect(isSession(session, 'another', START)).toBe(false);
});

test.each(['', 'the-token', `9${session}`, session.slice(0, -1)])('"%s" is no session', (value) => {
  expect(isSession(value, 'the-token', START)).toBe(false);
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
