import { statSync } from 'node:fs';
import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { localPath, SESSION_SECONDS } from '@/lib/server/login/session';
import { Sessions } from '@/lib/server/login/sessions';
import { Revocations } from '@/lib/store/revocations';
import { testFolder } from '@/tests/support/store';

const USER = { name: 'zoë', role: 'viewer' };
const DAY_MS = 86_400_000;

afterEach(() => vi.useRealTimers());

async function loggedIn() {
  const file = path.join(testFolder(), 'ended');
  const start = (token = 'the-token', at = file) => new Sessions(token, new Revocations(at));
  return { file, start, cookie: await start().seal('session', USER, SESSION_SECONDS.token) };
}

test('a session lasts thirty days', async () => {
  const { start, cookie } = await loggedIn();
  vi.setSystemTime(Date.now() + 29 * DAY_MS);
  expect(await start().unseal('session', cookie)).toEqual(USER);
  vi.setSystemTime(Date.now() + 2 * DAY_MS);
  expect(await start().unseal('session', cookie)).toBeUndefined();
});

test('it opens with no other token, purpose or list of ended sessions, and not once it is changed', async () => {
  const { file, start, cookie } = await loggedIn();
  expect(await start('another').unseal('session', cookie)).toBeUndefined();
  expect(await start('the-token', `${file}-new`).unseal('session', cookie)).toBeUndefined();
  expect(await start().unseal('attempt', cookie)).toBeUndefined();
  const [header, claims, signature] = cookie.split('.');
  const promoted = String(Buffer.from(claims, 'base64url')).replace('viewer', 'operator');
  const changed = [header, Buffer.from(promoted).toString('base64url'), signature].join('.');
  for (const value of ['', 'the-token', cookie.slice(0, -2), changed])
    expect(await start().unseal('session', value)).toBeUndefined();
});

test('the list of ended ones grows past its stock, and uses the lines of expired ones again', () => {
  const file = path.join(testFolder(), 'ended');
  const endMany = (prefix: string) => {
    const [list, ids] = [new Revocations(file), Array.from({ length: 1100 }, (_, n) => `${prefix}${n}`)];
    for (const id of ids) list.add(id, new Date(Date.now() + DAY_MS));
    const reopened = new Revocations(file);
    expect(ids.filter((id) => !reopened.has(id))).toEqual([]);
    return statSync(file).size;
  };
  const size = endMany('a');
  vi.setSystemTime(Date.now() + 2 * DAY_MS);
  expect(endMany('b')).toBe(size);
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
