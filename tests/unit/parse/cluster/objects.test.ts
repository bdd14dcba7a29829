import fc from 'fast-check';
import { expect, it } from 'vitest';
import { fixture, FIXTURES } from './fixtures';
import { evidenceOf, factsIn, isWhole } from '@/tests/support/paste';

const kubeadm = (version: string, kind: string, rest: string) =>
  `kind: ${kind}\napiVersion: kubeadm.k8s.io/${version}\n${rest}\n`;
const unknownIn = (text: string) => factsIn(text, 'unknownKubeadmKey').map(({ key }) => key);

it.each([
  ['v1alpha1', 'MasterConfiguration', 'cloudProvider: aws\npod-cidr: 10.1.0.0/16', ['pod-cidr']],
  ['v1alpha3', 'ClusterConfiguration', 'apiServerCertSANs: [a]', []],
  ['v1beta1', 'ClusterConfiguration', 'apiServerCertSANs: [a]', ['apiServerCertSANs']],
  [
    'v1beta3',
    'ClusterConfiguration',
    'networking:\n  podCidr: a\napiServer:\n  extraArgs: {x: y}',
    ['networking.podCidr'],
  ],
  ['v1beta4', 'JoinConfiguration', 'discovery:\n  timeout: 5m', ['discovery.timeout']],
  ['v1', 'ClusterConfiguration', 'anything: 1', []],
])('knows the keys of %s %s', (version, kind, rest, keys) => {
  expect(unknownIn(kubeadm(version, kind, rest))).toEqual(keys);
});

it("finds no fault with kubeadm's own defaults", () => {
  const text = fixture('kubeadm-v1beta4.yaml');
  expect([unknownIn(text), factsIn(text, 'kubeadmConfig').length]).toEqual([[], 1]);
});

it.each(['', '    '])(
  'reads a document between prose, indented by %j, and leaves the rest to others',
  (indent) => {
    const config = kubeadm('v1alpha1', 'MasterConfiguration', 'cloudProvider: openstack').replace(
      /^(?=.)/gm,
      indent,
    );
    const text = `My config:\n${config}error: it fails for me: why\nOutput:\nw1 Ready <none> 5d v1.9.0\n`;
    const { sources, observations } = evidenceOf(text);
    expect(sources[0].problems).toEqual([]);
    expect(observations.find(({ kind }) => kind === 'setting').facts).toMatchObject([
      { value: 'openstack', line: 4 },
    ]);
    expect([unknownIn(text), factsIn(text, 'node').length]).toEqual([[], 1]);
  },
);

it("takes a manifest for its host's program and file, and for no pod", () => {
  const path = '/etc/kubernetes/manifests/kube-controller-manager.yaml';
  const text = `root@m1:~# cat ${path}\n${fixture('kube-controller-manager.yaml')}`;
  expect(factsIn(text, 'program')).toMatchObject([
    { host: 'm1', flags: { 'cluster-cidr': '10.244.0.0/16' } },
  ]);
  expect(factsIn(text, 'file')).toMatchObject([{ on: 'm1', path, exists: true }]);
  expect(factsIn(text, 'pod')).toEqual([]);
});

it("gives a list's items their lines, and heeds a selector", () => {
  const item = (name) => `- apiVersion: v1\n  kind: Node\n  metadata:\n    name: ${name}\n`;
  const text = (options) =>
    `$ kubectl get nodes ${options} -o yaml\napiVersion: v1\nitems:\n${item('a')}${item('b')}kind: List\n`;
  expect(evidenceOf(text('')).observations[0].facts.map(({ line }) => line)).toEqual([7, 11]);
  expect(['', '-l x=y'].map((options) => isWhole(text(options), 'node'))).toEqual([true, false]);
});

it('throws on no mutation of a real output', () => {
  const commands = [
    '',
    '$ kubectl describe node n | grep x\n',
    '$ kubectl get no -o yaml | grep x\n',
    '$ etcdctl get /a/network/config\n',
  ];
  const scraps = ['', '\n', '|', ',', ':', '"', '{', '[1:', ' ', '\\', '${', '__proto__', '9'.repeat(30)];
  const edit = fc.tuple(fc.nat(), fc.nat(40), fc.constantFrom(...scraps));
  const texts = fc.constantFrom(...FIXTURES.map(fixture));
  const property = fc.property(
    fc.constantFrom(...commands),
    texts,
    fc.array(edit, { maxLength: 6 }),
    (command, text, edits) => {
      const mutated = edits.reduce(
        (so, [at, cut, scrap]) =>
          so.slice(0, at % (so.length + 1)) + scrap + so.slice((at % (so.length + 1)) + cut),
        text,
      );
      expect(evidenceOf(command + mutated).sources).toHaveLength(1);
    },
  );
  fc.assert(property, { seed: 3, numRuns: 600 });
});
