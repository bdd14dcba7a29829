import { expect, it } from 'vitest';
import { diagnosePaste, evidenceOf, factsIn, isWhole } from '@/tests/support/paste';

const problemsIn = (text, name = 'saved.yaml') =>
  evidenceOf(text, name)
    .sources.flatMap(({ problems }) => problems)
    .filter(({ code }) => code === 'malformed');

const node = (name, value) => `- apiVersion: v1
  kind: Node
  metadata:
    name: ${name}
  spec:
    podCIDR: ${value}/24
  status:
    addresses:
    - type: InternalIP
      address: ${value}
    - type: Hostname
      address: ${value}
    nodeInfo:
      machineID: ${value}
      systemUUID: ${value}
`;
const list = (items, metadata = '') => `apiVersion: v1\nitems:\n${items}kind: List\n${metadata}`;

it.each(['***HIDDEN***', 'x.x.x.x', '10.0.xx.xx', '<redacted>', '[REDACTED]', '*.*.*.*', 'XXXXXX'])(
  'takes %s for unknown',
  (value) => {
    const text = list(node('oak', value) + node('elm', value));
    const { nodes, findings } = diagnosePaste(text);
    expect(problemsIn(text)).toEqual([]);
    expect(nodes.map(({ name }) => name)).toEqual(['elm', 'oak']);
    expect(findings).toEqual([]);
    expect(factsIn(text, 'node')[0].podCidrs).toBeUndefined();
  },
);

it('knows objects without a kind by their shape', () => {
  const metadata = { name: 'oak', resourceVersion: '1' };
  const text = JSON.stringify([
    { metadata, status: { nodeInfo: {} } },
    { metadata, spec: { containers: [] } },
  ]);
  expect(factsIn(text, 'node')).toMatchObject([{ name: 'oak' }]);
  expect(factsIn(text, 'pod')).toMatchObject([{ name: 'oak' }]);
});

it('reads a bare YAML list', () => {
  expect(factsIn(node('oak', '10.0.0.0') + node('elm', '10.0.1.0'), 'node')).toHaveLength(2);
});

it("reads Go's field names, as old kubectl dumped them", () => {
  const Items = [
    { name: 'oak', Spec: { PodCIDR: '' }, Status: { NodeInfo: { OSImage: 'CentOS', MachineID: 'ab' } } },
    {
      name: 'web',
      Spec: { Containers: [], SecurityContext: { HostNetwork: true } },
      Status: { PodIP: '10.0.0.1' },
    },
  ];
  const text = JSON.stringify({ resourceVersion: '1', Items }, null, 4);
  expect(factsIn(text, 'node')).toMatchObject([{ name: 'oak', podCidrs: [], os: 'CentOS', machineId: 'ab' }]);
  expect(factsIn(text, 'pod')).toMatchObject([{ hostNetwork: true, ips: ['10.0.0.1'] }]);
});

it('takes the last of a repeated key, but not of two objects that ran together', () => {
  const repeated = list(node('oak', '10.0.0.0').replace('  spec:\n', '  spec:\n    podCIDR: 10.9.0.0/24\n'));
  expect(factsIn(repeated, 'node')).toMatchObject([{ podCidrs: ['10.0.0.0/24'] }]);
  expect(problemsIn(list(node('oak', '10.0.0.0') + node('elm', '10.0.1.0').replace('-', ' ')))).toHaveLength(
    1,
  );
});

it.each([
  ['"null"', true],
  ['abc', false],
])('takes a list that continues at %s for whole: %s', (token, whole) => {
  expect(isWhole(list(node('oak', '10.0.0.0'), `metadata:\n  continue: ${token}\n`), 'node')).toBe(whole);
});

it('minds damage only to kinds that it reads', () => {
  const damaged = (api) => `apiVersion: ${api}\nkind: Node\nmetadata:\n  name: a: b\n`;
  expect(problemsIn(damaged('longhorn.io/v1beta2'))).toEqual([]);
  expect(problemsIn(damaged('v1'))).toHaveLength(1);
});

it('passes over a certificate that is commented out', () => {
  expect(problemsIn('# -----BEGIN CERTIFICATE-----\n# [yours]\n# -----END CERTIFICATE-----\n')).toEqual([]);
});
