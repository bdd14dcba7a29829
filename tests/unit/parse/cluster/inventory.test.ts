import { expect, it } from 'vitest';
import { fixture } from './fixtures';
import { parseInventory } from '@/lib/parse/cluster/inventory';
import { evidenceOf, factsIn } from '@/tests/support/paste';

it.each(['inventory.ini', 'inventory.yaml'])('reads %s, also in prose, and keeps no password', (name) => {
  const worker = { user: 'ops', port: 2222, roles: ['worker'], kubespray: true };
  const master = { address: '10.0.0.1', sshHost: '203.0.113.1', user: 'ops', kubespray: true };
  expect(parseInventory(fixture(name))).toEqual([
    { name: 'm1', ...master, roles: ['control-plane', 'etcd'] },
    { name: 'w01', ...worker },
    { name: 'w02', ...worker },
  ]);
  const paste = `Here is my inventory:\n\n${fixture(name)}\nWhy does it fail?\n`;
  expect(factsIn(paste, 'expectedHost').map((host) => host.name)).toEqual(['m1', 'w01', 'w02']);
  expect(JSON.stringify(evidenceOf(paste))).not.toContain('s3cret');
});

it("reads k3s-ansible's groups, and takes no forwarded port for an address", () => {
  const text = '[server]\n10.0.0.1:2200\n[agent]\na ansible_host=127.0.0.1\n';
  expect(parseInventory(text)).toEqual([
    { name: '10.0.0.1', address: '10.0.0.1', port: 2200, roles: ['control-plane'], kubespray: false },
    { name: 'a', sshHost: '127.0.0.1', roles: ['worker'], kubespray: false },
  ]);
});

it.each([
  ['[nodes]\nn[1:999][1:999]', 'limit of 20,000 hosts'],
  ['[nodes]\nthis is prose', 'line 2'],
  ['[nodes]\n-oProxyCommand=x', 'line 2'],
  ['all:\n  hosts:\n  - a', 'as a list'],
  ['', 'no hosts'],
])('refuses %j', (text, cause) => expect(() => parseInventory(text)).toThrow(cause));

it('takes no config file for an inventory', () => {
  expect(factsIn('[server]\nport=80\nverbose\n[etcd]\nurl = x\n', 'expectedHost')).toEqual([]);
});

it('reads a play recap', () => {
  const recap =
    'localhost : ok=1 changed=0 unreachable=0 failed=0\nn1   : ok=9 changed=2 unreachable=1 failed=0';
  expect(factsIn(recap, 'expectedHost')).toEqual([{ name: 'n1', roles: [], recap: { failed: true } }]);
  expect(factsIn(`TASK [kubernetes/preinstall : x] ***\n${recap}`, 'expectedHost')).toMatchObject([
    { kubespray: true },
  ]);
});
