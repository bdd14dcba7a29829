import { describe, expect, it } from 'vitest';
import { collapsed, fixture } from './fixtures';
import { evidenceOf, factsIn, isWhole } from '@/tests/support/paste';

const nodes = fixture('kubectl-get-nodes-wide.txt');
const described = fixture('kubectl-describe-node-no-cni.txt');

describe('tables', () => {
  it.each([nodes, collapsed(nodes), `I see this:\n${nodes}\nw9 Ready soon, I hope.`])(
    'reads nodes',
    (text) => {
      const facts = factsIn(text, 'node');
      expect(facts.map(({ name }) => name)).toEqual(['cp1', 'w1', 'w2']);
      expect(facts[0]).toMatchObject({
        roles: ['control-plane'],
        internalIps: ['10.77.0.11'],
        kernel: '7.3.0-fc-v793',
      });
      expect(isWhole(text, 'node')).toBe(true);
    },
  );

  it.each(['get nodes -l a=b', 'get nodes cp1 w1 w2', 'get nodes | grep Ready'])(
    'is not whole for %s',
    (asked) => {
      expect(isWhole(`$ kubectl ${asked}\n${nodes}`, 'node')).toBe(false);
    },
  );

  it('reports a row that was cut, and is then not whole', () => {
    const cut = `$ kubectl get nodes\n${nodes}w3 NotReady <no`;
    expect([evidenceOf(cut).sources[0].state, isWhole(cut, 'node')]).toEqual(['partial', false]);
  });

  it('does not take the EXTERNAL-IP of an old table for the internal one', () => {
    const [node] = factsIn('m Ready master 2d v1.9.0 203.0.113.4 CentOS 7 3.10.0 docker://1.13', 'node');
    expect([node.internalIps, node.os]).toEqual([undefined, 'CentOS 7']);
  });

  it('reads pods, and the programs of static ones', () => {
    const text = fixture('kubectl-get-pods-wide.txt');
    expect([factsIn(text, 'pod').length, factsIn(text, 'program').length, isWhole(text, 'pod')]).toEqual([
      13,
      4,
      true,
    ]);
    expect(
      factsIn(
        '$ kubectl get po -owide\netcd-0 0/1 CrashLoopBackOff 3 (5m ago) 2d1h 10.1.0.4 w1 <none>',
        'pod',
      ),
    ).toMatchObject([
      {
        namespace: 'default',
        restarts: 3,
        stuckOn: 'CrashLoopBackOff',
        ips: ['10.1.0.4'],
        node: 'w1',
        ready: false,
      },
    ]);
  });

  it('reads DaemonSets, and no ReplicaSet', () => {
    expect(
      factsIn(`${fixture('kubectl-get-daemonsets-wide.txt')}\nweb-5d 2 2 2 5d`, 'daemonSet'),
    ).toMatchObject([
      {
        name: 'kube-flannel-ds',
        namespace: 'kube-system',
        containers: [{ image: 'flannel/flannel:v0.26.1' }],
      },
    ]);
  });

  it.each([
    ['custom-columns=N:.metadata.name,C:.spec.podCIDR', 'N C\na 10.1.0.0/24\nb <none>'],
    [
      String.raw`jsonpath='{range .items[*]}{.metadata.name}{"\t"}{.spec.podCIDR}{"\n"}{end}'`,
      'a\t10.1.0.0/24\nb\t',
    ],
  ])('reads -o %s', (output, rows) => {
    expect(factsIn(`$ kubectl get nodes -o ${output}\n${rows}\n\nthanks all`, 'node')).toEqual([
      { name: 'a', podCidrs: ['10.1.0.0/24'], firstPodCidrOnly: true },
      { name: 'b', podCidrs: [], firstPodCidrOnly: true },
    ]);
  });
});

describe('descriptions', () => {
  it.each([described, collapsed(described)])('reads a node', (text) => {
    const [node] = factsIn(text, 'node');
    expect(node).toMatchObject({
      name: 'w1',
      podCidrs: ['10.244.1.0/24'],
      taints: { length: 2 },
      flannel: { managed: true, vtepMac: '02:fa:00:00:00:0c' },
      calico: null,
      machineId: 'adf43085e3609b0da218a94178ac5b7b',
    });
    expect(node.conditions.at(-1)).toMatchObject({
      type: 'Ready',
      status: 'False',
      reason: 'KubeletNotReady',
    });
  });

  it.each(['describe node w1', 'get node w1 -o yaml'])('claims no absence from a filtered %s', (asked) => {
    expect(
      factsIn(`$ kubectl ${asked} | grep ip\n    flannel.alpha.coreos.com/public-ip: 10.0.0.2`, 'node'),
    ).toEqual([{ name: 'w1', flannel: { prefix: 'flannel.alpha.coreos.com/', publicIp: '10.0.0.2' } }]);
  });

  it('gives filtered annotations to the name that follows them', () => {
    const item = (n) =>
      `      projectcalico.org/IPv4Address: 10.0.0.${n}/24\n    name: n${n}\n    podCIDR: 10.1.${n}.0/24\n`;
    const facts = factsIn(`$ kubectl get nodes -o yaml | grep -E 'x'\n${item(1)}${item(2)}`, 'node');
    expect(facts[1]).toMatchObject({
      name: 'n2',
      podCidrs: ['10.1.2.0/24'],
      calico: { addresses: [{ ip: '10.0.0.2' }] },
    });
  });

  it.each([String, collapsed])('reads a pod, a DaemonSet and a ConfigMap', (change) => {
    const read = (kind, fact) => factsIn(change(fixture(`kubectl-describe-${kind}.txt`)), fact);
    expect(read('pod', 'pod')).toMatchObject([
      { name: 'web', namespace: 'kube-system', node: 'n1', phase: 'Pending' },
    ]);
    expect(read('daemonset', 'daemonSet')).toMatchObject([
      { flags: { iface: 'eth1' }, configMaps: ['kube-flannel-cfg'] },
    ]);
    expect(JSON.stringify(read('daemonset', 'daemonSet'))).not.toContain('s3cret');
    expect(read('configmap', 'flannelConfig')).toMatchObject([{ networks: ['10.244.0.0/16'] }]);
  });
});

it('lists tokens by id, and takes an empty answer, but no error, for none', () => {
  const list = (output) => `$ kubeadm token list\n${output}`;
  const row = 'abcdef.0123456789abcdef <invalid> 2020-01-01T00:00:00Z authentication,signing';
  expect(factsIn(list(row), 'bootstrapToken')).toEqual([{ id: 'abcdef', expired: true }]);
  expect(
    ['', 'failed to list bootstrap tokens'].map((text) => isWhole(list(text), 'bootstrapToken')),
  ).toEqual([true, false]);
});

it("reads calicoctl's tables", () => {
  expect(factsIn('NAME CIDR SELECTOR\npool 10.1.0.0/16 all()', 'calicoPool')).toMatchObject([
    { cidr: '10.1.0.0/16', assumed: ['blockSize', 'ipipMode', 'vxlanMode'] },
  ]);
  expect(factsIn('NAME ASN IPV4 IPV6\nw1 (64512) 10.0.0.2/24', 'node')).toMatchObject([
    { calico: { addresses: [{ ip: '10.0.0.2' }] } },
  ]);
  expect(
    factsIn('| PEER ADDRESS | STATE | INFO |\n| 10.0.0.3 | up | Established |', 'bgpPeer'),
  ).toMatchObject([{ established: true }]);
  expect(factsIn('| GROUPING | CIDR |\n| Block | 10.1.0.0/26 |', 'calicoBlock')).toMatchObject([
    { ownerUnknown: true },
  ]);
});
