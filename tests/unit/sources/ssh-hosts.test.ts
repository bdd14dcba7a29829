import { describe, expect, it } from 'vitest';
import { whyNoReport } from '@/lib/sources/ssh-failure';
import { typedHost } from '@/lib/sources/ssh-hosts';

describe('a typed host', () => {
  it.each([
    ['w1.example.com', 'w1.example.com', undefined],
    ['ops@10.0.0.1', '10.0.0.1', 'ops'],
    ['ops@corp.example@w1', 'w1', 'ops@corp.example'],
    ['ops@[2001:db8::1]', '2001:db8::1', 'ops'],
  ])('may be %s', (text, address, user) => {
    expect(typedHost(text)).toEqual({ name: address, address, user });
  });

  it.each(['', '-v', 'a b', 'a;b', '$(a)', '..', 'a/b', 'w1\n', 'w1:22', 'ops@'])('may not be %j', (text) => {
    expect(() => typedHost(text)).toThrow('is not a host name');
  });

  it.each(['-v@w1', 'a b@w1', '@w1'])('may not have the user of %j', (text) => {
    expect(() => typedHost(text)).toThrow('user name');
  });

  it.each(['169.254.169.254', '2852039166', 'fe80::1', 'fd00:ec2::254'])(
    'may not be the address %s',
    (text) => {
      expect(() => typedHost(text)).toThrow('never contacts');
    },
  );
});

it('quotes, masked, the last message of a login whose failure has no known cause', () => {
  expect(whyNoReport('Welcome\r\nlocked, password=hunter2\r\n')).toMatch(/was: locked, password=MASKED$/);
});
