import { describe, expect, it } from 'vitest';
import { diagnosePaste, factsIn } from '@/tests/support/paste';
import { alarmsIn, first, HASH, join, JOINED, nodes, on } from './pastes';

const DISCOVERY = "error execution phase preflight: couldn't validate the identity of the API Server: ";
const UNSIGNED = `${DISCOVERY}could not find a JWS signature in the cluster-info ConfigMap for token ID "q7w2e9"`;
const UNPINNED = `${DISCOVERY}cluster CA found in cluster-info ConfigMap is invalid: none of the public keys "sha256:${'7c'.repeat(32)}" are pinned`;
const CERTS = 'error execution phase control-plane-prepare/download-certs: error downloading certs: ';
const tokens = (ttl: string, usages = 'authentication,signing') =>
  on(
    'oak',
    'kubeadm token list',
    'TOKEN TTL EXPIRES USAGES',
    `q7w2e9.0123456789abcdef ${ttl} 2026-03-11T08:00:00Z ${usages} <none>`,
  );
const signatures = (...ids: string[]) =>
  on(
    'oak',
    'kubectl -n kube-public get cm cluster-info -o yaml',
    'apiVersion: v1',
    'data:',
    ...ids.map((id) => `  jws-kubeconfig-${id}: x`),
    '  kubeconfig: y',
    'kind: ConfigMap',
    'metadata:',
    '  name: cluster-info',
  );

describe('typed kubeadm commands', () => {
  it('keeps the settings and no secret', () => {
    const text = join(`--control-plane --certificate-key ${'9e'.repeat(32)} --node-name=f1`);
    expect(factsIn(text, 'kubeadmRun')).toEqual([
      {
        verb: 'join',
        endpoint: '10.3.7.1:6443',
        controlPlane: true,
        hasConfig: false,
        nodeName: 'f1',
        caHash: HASH,
        on: 'fir',
      },
    ]);
  });

  it.each([
    [
      '--pod-network-cidr 10.244.0.0/16',
      { podRanges: ['10.244.0.0/16'], serviceRanges: [], controlPlaneEndpoint: null },
    ],
    ['--config k.yaml', { podRanges: undefined, controlPlaneEndpoint: undefined }],
    ['--control-plane-endpoint=$VIP', { controlPlaneEndpoint: undefined }],
  ])('tells unset from unknown in init %s', (flags, fact) =>
    expect(factsIn(on('oak', `sudo kubeadm init ${flags}`), 'kubeadmRun')).toMatchObject([fact]),
  );

  it.each([
    ['a phase', on('oak', 'kubeadm init phase upload-certs --upload-certs')],
    [
      'a printed command',
      on('oak', 'cat notes', 'kubeadm join 10.3.7.1:6443 --token q7w2e9.0123456789abcdef'),
    ],
  ])('takes %s for no run', (_, text) => expect(factsIn(text, 'kubeadmRun')).toEqual([]));
});

describe('a join that fails', () => {
  it.each([
    ['bootstrap-token-expired', 'has expired', join('', UNSIGNED) + tokens('<invalid>')],
    ['bootstrap-token-expired', '"signing"', join('', UNSIGNED) + tokens('23h', 'authentication')],
    [
      'bootstrap-token-expired',
      'has expired',
      join(
        '',
        '[discovery] Failed to connect to API Server "10.3.7.1:6443": token id "q7w2e9" is invalid for this cluster or it has expired',
      ),
    ],
    [
      'bootstrap-token-expired',
      'secret half',
      join('', `${DISCOVERY}failed to verify JWS signature of received cluster info object`),
    ],
    [
      'bootstrap-token-expired',
      'is not one',
      join('', 'error: [discovery.bootstrapToken.token: Invalid value: "x": the bootstrap token is invalid]'),
    ],
    ['bootstrap-signer-not-running', 'not signed', join('', UNSIGNED) + tokens('23h') + signatures()],
    [
      'bootstrap-signer-not-running',
      'not signed',
      on('oak', 'kubeadm token create', 'q7w2e9.0123456789abcdef') + join('', UNSIGNED),
    ],
    ['ca-hash-mismatch', "not this cluster's", join('', UNSIGNED) + join('', UNPINNED)],
    [
      'ca-hash-mismatch',
      "not this cluster's",
      join(
        '',
        `[discovery] Failed to connect to API Server "10.3.7.1:6443": cluster CA found in cluster-info configmap is invalid: public key ${HASH} not pinned`,
      ),
    ],
    [
      'ca-hash-mismatch',
      'malformed',
      join(
        '',
        `${DISCOVERY}invalid discovery token CA certificate hash: expected a 32 byte SHA-256 hash, found 31 bytes`,
      ),
    ],
    [
      'ca-hash-mismatch',
      'has no --discovery',
      join(
        '',
        'discovery.bootstrapToken: Invalid value: "": using token-based discovery without caCertHashes can be unsafe.',
      ),
    ],
    [
      'certificate-key-invalid',
      'are gone',
      join(
        '--control-plane',
        `${CERTS}error downloading the secret: Secret "kubeadm-certs" was not found in the "kube-system" Namespace.`,
      ),
    ],
    [
      'certificate-key-invalid',
      'never uploaded',
      join(
        '--control-plane',
        `${CERTS}error downloading the secret: secrets "kubeadm-certs" is forbidden: User "system:bootstrap:4ndml3" cannot get resource`,
      ),
    ],
    [
      'certificate-key-invalid',
      'does not open',
      join(
        '--control-plane',
        `${CERTS}error decoding secret data with provided key: cipher: message authentication failed`,
      ),
    ],
    [
      'certificate-key-invalid',
      'malformed',
      join('--control-plane', `${CERTS}error decoding certificate key: encoding/hex: odd length hex string`),
    ],
    [
      'no-control-plane-endpoint',
      'no controlPlaneEndpoint',
      join(
        '--control-plane',
        "unable to add a new control plane instance to a cluster that doesn't have a stable controlPlaneEndpoint address",
      ),
    ],
    [
      'no-control-plane-endpoint',
      'no controlPlaneEndpoint',
      on('oak', 'kubeadm init') + join('--control-plane'),
    ],
  ])('is %s: %s', (check, words, text) => {
    expect(alarmsIn(text)).toEqual([`error ${check} fir`]);
    expect(first(text).title).toContain(words);
  });

  it('compares the two hashes', () =>
    expect(first(join('', UNPINNED)).compared).toMatchObject([
      { value: HASH, wrong: true },
      { value: `sha256:${'7c'.repeat(32)}` },
    ]));

  it('suspects the signer without a join when nothing at all is signed', () =>
    expect(first(tokens('20h') + signatures())).toMatchObject({
      check: 'bootstrap-signer-not-running',
      certainty: 'likely',
    }));

  it.each([
    ['a later join that completed', join('', UNPINNED) + JOINED],
    ['a host that is Ready now', join('', UNPINNED) + nodes('fir Ready')],
    ['a token that has been signed since', join('', UNSIGNED) + tokens('23h') + signatures('q7w2e9')],
    [
      'a missing Secret while no join runs',
      on(
        'oak',
        'kubectl -n kube-system get secret kubeadm-certs',
        'Error from server (NotFound): secrets "kubeadm-certs" not found',
      ),
    ],
    ['a worker joining a single master', on('oak', 'kubeadm init') + join('')],
    [
      'a master joining through an endpoint',
      on('oak', 'kubeadm init --control-plane-endpoint api.example.org') + join('--control-plane'),
    ],
  ])('stays quiet on %s', (_, text) => expect(alarmsIn(text)).toEqual([]));

  it("does not call an earlier try's error harmless", () =>
    expect(diagnosePaste(join('', UNSIGNED) + JOINED).findings).toEqual([]));
});

describe('leftovers-of-earlier-install', () => {
  const REFUSED = join(
    '',
    '\t[ERROR FileAvailable--etc-kubernetes-kubelet.conf]: /etc/kubernetes/kubelet.conf already exists',
  );
  const PORT = on('fir', 'kubeadm init', '\t[ERROR Port-6443]: Port 6443 is in use');
  const ls = (folder: string, names: string) => on('fir', `ls /etc/kubernetes${folder}`, names);
  const dials = (host: string, server: string) =>
    on(host, 'grep server: /etc/kubernetes/kubelet.conf', `    server: https://${server}:6443`);
  const holds = (port: number, program: string) =>
    on(
      'fir',
      'ss -ltnp',
      'State Recv-Q Send-Q Local Address:Port Peer Address:Port Process',
      `LISTEN 0 4096 *:${port} *:* users:(("${program}",pid=7,fd=3))`,
    );

  it.each([
    ['a file that preflight names', REFUSED],
    ['a port that preflight names', PORT],
    [
      "an old kubeadm's words",
      join('', '[preflight] Some fatal errors occurred:', '\t/etc/kubernetes/manifests is not empty'),
    ],
    ['a CA without credentials', ls('', 'manifests pki') + ls('/pki', 'ca.crt')],
    ['the kubelet of another cluster', nodes() + dials('oak', '10.3.7.1') + dials('fir', '10.9.0.1')],
  ])('is shown by %s', (_, text) =>
    expect(first(text)).toMatchObject({ check: 'leftovers-of-earlier-install', nodes: ['fir'] }),
  );

  it('removes k3s, which no reset would', () =>
    expect(JSON.stringify(first(PORT + holds(6443, 'k3s-server')).fix)).toContain('k3s-uninstall.sh'));

  it.each([
    ['a joined node', REFUSED + nodes('fir Ready')],
    [
      'a reset',
      REFUSED + on('fir', 'kubeadm reset -f', '[reset] Deleting files: [/etc/kubernetes/kubelet.conf]'),
    ],
    [
      'an ignored check',
      join(
        '',
        '\t[WARNING FileAvailable--etc-kubernetes-pki-ca.crt]: /etc/kubernetes/pki/ca.crt already exists',
      ),
    ],
    ['certificates copied by hand', ls('', 'manifests pki') + ls('/pki', 'ca.crt ca.key')],
    ['a member that cannot register', nodes() + dials('oak', '10.3.7.1') + dials('fir', '10.3.7.1')],
    ['a balancer', PORT + holds(6443, 'haproxy')],
  ])('stays quiet on %s', (_, text) => expect(alarmsIn(text).join()).not.toContain('leftovers'));
});

describe('kubeadm-config-key-ignored', () => {
  const warned = (kind: string, key: string) =>
    on(
      'oak',
      'kubeadm init --config k.yaml',
      `W0310 09:00:01.120394 412 strict.go:54] error unmarshaling configuration schema.GroupVersionKind{${kind}}: strict decoding error: unknown field "${key}"`,
    );
  const CLUSTER = warned('Group:"kubeadm.k8s.io", Kind:"ClusterConfiguration"', 'networking.podCIDR');

  it.each([
    [CLUSTER, 'write networking.podSubnet'],
    [
      warned('Group:"kubelet.config.k8s.io", Kind:"KubeletConfiguration"', 'cgroup-driver'),
      'write cgroupDriver',
    ],
  ])('names the right key (%#)', (text, words) => expect(first(text).title).toContain(words));

  it('is over after an init without the warning', () => {
    const again = on(
      'oak',
      'kubeadm init --config k.yaml',
      'Your Kubernetes control-plane has initialized successfully!',
    );
    expect(alarmsIn(CLUSTER + again)).toEqual([]);
  });
});
