import { testSettling } from '@/tests/support/settling';
import { HASH, join, journal, on } from '../joining/pastes';
import { briefAddresses, wideNodes } from './printed';

const NO_SIGNATURE = `error execution phase preflight: couldn't validate the identity of the API Server: could not find a JWS signature in the cluster-info ConfigMap for token ID "q7w2e9"`;
const UNSIGNED = join('', NO_SIGNATURE);
const tokens = (id: string) =>
  `TOKEN                     TTL         EXPIRES                USAGES                   DESCRIPTION   EXTRA GROUPS
${id}.0123456789abcdef   20h         2026-03-11T08:00:00Z   authentication,signing   <none>        system:bootstrappers:kubeadm:default-node-token`;
const clusterInfo = (...ids: string[]) => `Name:         cluster-info
Namespace:    kube-public
Labels:       <none>
Annotations:  <none>

Data
====
${ids.map((id) => `jws-kubeconfig-${id}:\n----\neyJhbGciOiJIUzI1NiJ9..c2lnbmF0dXJl\n`).join('')}kubeconfig:
----
apiVersion: v1
clusters:
- cluster:
    server: https://10.3.7.1:6443
  name: ""
kind: Config


BinaryData
====

Events:  <none>`;

const config = (host: string, program: string, ...lines: string[]) =>
  on(host, `cat /etc/rancher/${program}/config.yaml`, ...lines);
const later = (program: string, level: string, message: string) =>
  `Mar 10 09:20:00 fir ${program}[412]: time="2026-03-10T09:20:00Z" level=${level} msg="${message}"`;
const DENIED = 'failed to get CA certs: https://127.0.0.1:6444/cacerts: 401 Unauthorized';
const PREFLIGHT = '[preflight] Running pre-flight checks';
const JOIN = `kubeadm join 10.3.7.1:6443 --token q7w2e9.0123456789abcdef --discovery-token-ca-cert-hash ${HASH}`;
const JOINED = `${PREFLIGHT}\n\nThis node has joined the cluster:`;
const PROXY = 'HTTPS_PROXY=http://proxy.example:3128';

testSettling([
  {
    check: 'bootstrap-signer-not-running',
    when: 'before any join',
    paste:
      on('oak', 'kubeadm token list', tokens('q7w2e9')) +
      on('oak', 'kubectl -n kube-public describe configmap cluster-info', clusterInfo()),
    asked: JOIN,
    proves: { fir: `${PREFLIGHT}\n${NO_SIGNATURE}` },
    disproves: { fir: JOINED },
  },
  {
    check: 'bootstrap-signer-not-running',
    when: 'after a join',
    paste: on('oak', 'kubeadm token create', 'q7w2e9.0123456789abcdef') + UNSIGNED,
    proves: `${tokens('q7w2e9')}\n${clusterInfo()}`,
    disproves: `${tokens('q7w2e9')}\n${clusterInfo('q7w2e9')}`,
  },
  {
    check: 'bootstrap-token-expired',
    paste: UNSIGNED,
    proves: tokens('m4n5b6'),
    disproves: tokens('q7w2e9'),
  },
  {
    check: 'inventory-ip-commented-out',
    paste:
      on(
        'desk',
        'cat inventory.ini',
        '[all]',
        'oak ansible_host=10.3.7.1 # ip=172.20.0.4',
        '[kube_control_plane]',
        'oak',
      ) + on('oak', 'kubectl get nodes -o wide', wideNodes('oak Ready control-plane 10.3.7.1')),
    proves: briefAddresses('10.3.7.1/24', '172.20.0.4/24'),
    disproves: briefAddresses('10.3.7.1/24'),
  },
  {
    check: 'k3s-node-password-rejected',
    paste: journal(
      'fir',
      'k3s',
      "Waiting to retrieve agent configuration; server is not ready: Node password rejected, duplicate hostname or contents of '/etc/rancher/node/password' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag",
    ),
    proves: wideNodes('fir NotReady <none> 10.3.7.2', 'oak Ready control-plane 10.3.7.1'),
    disproves: wideNodes('fir Ready <none> 10.3.7.2', 'oak Ready control-plane 10.3.7.1'),
  },
  {
    check: 'k3s-server-config-mismatch',
    paste:
      config('oak', 'k3s', 'cluster-init: true', 'cluster-cidr: 10.52.0.0/16') +
      config('fir', 'k3s', 'server: https://10.3.7.1:6443', 'tls-san: lb'),
    proves: later('k3s', 'warning', 'critical configuration mismatched: cluster-cidr'),
    disproves: later('k3s', 'info', 'k3s is up and running'),
  },
  {
    check: 'leftovers-of-earlier-install',
    paste: on('fir', 'ls /etc/kubernetes', 'manifests  pki') + on('fir', 'ls /etc/kubernetes/pki', 'ca.crt'),
    asked: JOIN,
    proves: `${PREFLIGHT}
error execution phase preflight: [preflight] Some fatal errors occurred:
\t[ERROR FileAvailable--etc-kubernetes-pki-ca.crt]: /etc/kubernetes/pki/ca.crt already exists`,
    disproves: JOINED,
  },
  {
    check: 'proxy-intercepts-api-traffic',
    paste: on('fir', `export ${PROXY}`) + join(''),
    proves: PROXY,
    disproves: `${PROXY}\nno_proxy=localhost,10.3.7.0/24`,
  },
  {
    check: 'rke2-wrong-join-port',
    when: 'without the URL',
    paste: journal('fir', 'rke2', DENIED),
    proves: '/etc/rancher/rke2/config.yaml:server: https://10.3.7.1:6443',
    disproves: '/etc/rancher/rke2/config.yaml:server: https://10.3.7.1:9345',
  },
  {
    check: 'rke2-wrong-join-port',
    when: 'through another port',
    paste: config('fir', 'rke2', 'server: https://lb.example'),
    proves: later('rke2', 'error', DENIED),
    disproves: later('rke2', 'info', 'rke2 agent is up and running'),
  },
]);
