import { describe, expect, it } from 'vitest';
import { methodOf, NewJoin } from '@/lib/join/newcomer';
import { toK3s } from '@/tests/unit/checks/etcd/evidence';
import { atVersion, sceneOf } from './scene';

const BODY = { name: 'w2', address: '10.0.0.12', role: 'worker' };

describe('a new join', () => {
  it('takes what people type', () => {
    const typed = NewJoin.parse({ ...BODY, name: ' W2.Example.org ', address: ' FD00:0::12 ' });
    expect(typed).toMatchObject({ name: 'w2.example.org', address: 'fd00::12' });
  });

  it.each([
    ['name', [' ', undefined], /Give the name/],
    ['name', ['a'.repeat(64)], /at most 63/],
    ['name', ['w_2', '-w', 'w.', 'w 2', 'w;id', "w'", 'w\nx'], /only letters/],
    [
      'address',
      ['10.1', '010.0.0.1', '10.0.0.1/24', '10.0.0.1:22', 'w2', 'fe80::1%eth0'],
      /one IPv4 or IPv6/,
    ],
    [
      'address',
      ['127.0.0.1', '::1', '0.0.0.0', '169.254.1.1', '224.0.0.1', '::ffff:127.0.0.1'],
      /other nodes reach/,
    ],
    ['role', ['master'], /worker or control-plane/],
    ['replaces', ['cp-1'], /Only a control-plane/],
    ['ttlSeconds', [0, 1.5, 86401], /from 1 to 86400/],
  ])('refuses the %s %j', (field, values, message) => {
    for (const value of values)
      expect(NewJoin.safeParse({ ...BODY, [field]: value }).error?.issues).toMatchObject([
        { message: expect.stringMatching(message) },
      ]);
  });

  it.each([
    ['kubeadm', undefined],
    ['k3s', toK3s],
    [null, atVersion('v1.30.4+k0s')],
  ])('detects the method %s', (method, change) => {
    expect(methodOf(sceneOf({ change }).topology)).toBe(method);
  });
});
