import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Found } from '@/lib/parse/format';
import { HOST_FORMATS } from '@/lib/parse/host';
import { splitTranscript } from '@/lib/parse/transcript/split';
import { evidenceOf, factsIn, isWhole } from '@/tests/support/paste';
import { fixture, SAMPLES, typed } from './samples';

test.each(SAMPLES)('%s (%#)', (command, output, kind, facts) => {
  const text = typed(command, output);
  expect(factsIn(text, kind)).toMatchObject(facts);
  expect(evidenceOf(text).sources[0]?.problems.filter(({ message }) => /line \d/.test(message))).toEqual([]);
  expect(JSON.stringify(evidenceOf(text))).not.toContain('hunter2');
});

test.each([
  ['ip-addr', 'link'],
  ['ip-d-link', 'link'],
  ['ip-route', 'route'],
  ['ip-neigh', 'neighbour'],
  ['bridge-fdb', 'fdb'],
] as const)('%s reads alike as text, as JSON and with its columns collapsed', (name, kind) => {
  const facts = factsIn(fixture(`${name}.txt`), kind);
  expect(facts.length).toBeGreaterThan(1);
  expect(factsIn(fixture(`${name}.json`), kind)).toEqual(facts);
  expect(factsIn(fixture(`${name}.txt`).replace(/^ +| +(?= )/gm, ''), kind)).toEqual(facts);
});

test('a certificate reads alike as PEM and as openssl prints it', () => {
  const facts = factsIn(fixture('apiserver.crt'), 'certificate');
  expect(facts).toMatchObject([{ name: 'kube-apiserver', names: ['cp1', '10.96.0.1', 'fd00::1'] }]);
  expect(factsIn(fixture('apiserver-text.txt'), 'certificate')).toEqual(facts);
});

test.each([
  ['ip a', 'ip-addr.txt', 'link', undefined, true],
  ['ip addr show eth0', 'ip-addr.txt', 'link', undefined, false],
  ['ip -4 a', 'ip-addr.txt', 'link', undefined, false],
  ['ip r', 'ip-route.txt', 'route', '4', true],
  ['ip r', 'ip-route.txt', 'route', '6', false],
  ['ip r | grep via', 'ip-route.txt', 'route', '4', false],
] as const)('%s, with %s, is whole for %s %s: %s', (command, file, kind, scope, whole) => {
  expect(isWhole(typed(command, fixture(file)), kind, scope)).toBe(whole);
});

test('prose gives no fact', () => {
  const prose = [
    '10.244.1.0/24 via 10.0.0.1 is the route that I added',
    'eth0 UP but nothing works',
    '--network-plugin=cni is what I needed to add',
    'kubelet --node-ip=10.0.0.5 did not help',
    'ETCD_NAME=a was wrong on that host',
    'net.ipv4.ip_forward = 1 on all of them',
    'backend servers',
    'Active: yes',
  ];
  expect(evidenceOf(prose.join('\n')).observations).toEqual([]);
});

test.each([
  [
    '/etc/cni/net.d/10-a.conflist',
    '{"plugins": [{"type": "bridge"},]}',
    /line 2: the CNI config is not valid JSON/,
  ],
  ['/etc/containerd/config.toml', 'version = 2\nroot = /var', /line 3: .* not valid TOML/],
  ['/etc/rancher/k3s/config.yaml', 'node-ip: 10.0.0.5\n  debug: true', /not valid YAML/],
  ['/run/flannel/subnet.env', 'FLANNEL_SUBNET=10.244.1/24', /FLANNEL_SUBNET is not an address range/],
  ['/etc/default/kubelet', 'KUBELET_EXTRA_ARGS="--node-ip=10.0.0.5', /KUBELET_EXTRA_ARGS has no end/],
  ['ca.crt', fixture('apiserver.crt').slice(0, 200), /certificate is damaged/],
])('a damaged %s is reported', (path, text, message) => {
  expect(evidenceOf(typed(`cat ${path}`, text)).sources[0]?.problems[0]?.message).toMatch(message);
});

test('no mutation of a real input makes a format throw', () => {
  const texts = [
    ...SAMPLES.map(([command, output]) => typed(command, output)),
    ...readdirSync('tests/fixtures/host').map(fixture),
  ];
  const insertion = fc.oneof(
    fc.string({ maxLength: 4 }),
    fc.constantFrom('\n', '\\\n', '"', '/999', '9'.repeat(30), '__proto__'),
  );
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(12), insertion), { minLength: 1, maxLength: 5 });
  const mutated = fc
    .tuple(fc.constantFrom(...texts), edits)
    .map(([original, changes]) =>
      changes.reduce(
        (text, [at, cut, added]) =>
          text.slice(0, at % (text.length + 1)) + added + text.slice((at % (text.length + 1)) + cut),
        original,
      ),
    );
  const property = fc.property(mutated, (text) => {
    for (const section of splitTranscript(text, {})) {
      const found = new Found(section, { source: 'paste', locator: 'paste', time: null });
      expect(() => HOST_FORMATS.forEach((format) => format.read(section, found))).not.toThrow();
    }
  });
  fc.assert(property, { seed: 3, numRuns: 600 });
});
