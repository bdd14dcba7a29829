import { testSettling } from '@/tests/support/settling';
import { addresses, manifests, nodes, typed } from '../control-plane/pastes';
import { briefAddresses, sockets } from './printed';

const kubectl = (error: string) =>
  typed('laptop', 'kubectl get nodes', `Unable to connect to the server: ${error}`);

const names = (...more: string[]) =>
  `X509v3 Subject Alternative Name: \n    ${['DNS:oak', 'DNS:kubernetes', 'DNS:kubernetes.default', ...more, 'IP Address:10.96.0.1'].join(', ')}`;

const ends = (year: number) =>
  `Mon Jun  2 10:00:00 UTC 2025\nnotBefore=Jun  1 09:00:00 ${year - 1} GMT\nnotAfter=Jun  1 09:00:00 ${year} GMT`;

const REFUSED = 'curl: (7) Failed to connect to 127.0.0.1 port 6443 after 0 ms: Connection refused';

const HOLDERS = 'State  Recv-Q Send-Q Local Address:Port Peer Address:Port Process';

const podsOf = (copy: string) =>
  [
    ...['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler'].map((pod) => [pod, pod]),
    ['etcd-2', copy],
  ]
    .map(([file, pod]) => `/etc/kubernetes/manifests/${file}.yaml:  name: ${pod}`)
    .join('\n');

testSettling([
  {
    check: 'advertise-address-wrong-interface',
    paste:
      typed(
        'oak',
        'grep advertise /etc/kubernetes/manifests/kube-apiserver.yaml',
        '    - --advertise-address=10.0.2.15',
      ) + typed('elm', 'systemctl is-active kubelet', 'active'),
    proves: briefAddresses('10.0.2.15/24', '192.168.56.11/24'),
    disproves: briefAddresses('10.0.2.16/24'),
  },
  {
    check: 'apiserver-cert-missing-san',
    paste: manifests('oak') + kubectl('x509: certificate is valid for ingress.local, not api.example'),
    proves: names(),
    disproves: names('DNS:api.example'),
  },
  ...[
    ['at a master', nodes('oak control-plane 10.5.0.12') + kubectl('dial tcp 10.5.0.12:6443: i/o timeout')],
    [
      'at another address',
      manifests('oak') + addresses('oak', '10.5.0.12/24') + kubectl('dial tcp 10.5.0.10:6443: i/o timeout'),
    ],
    ['by its name', kubectl('dial tcp: lookup api.example on 127.0.0.53:53: no such host')],
  ].flatMap(([where, paste]) =>
    // The client is cut off either way: the step decides where the fault lies.
    Object.entries({ answers: 'ok', refuses: REFUSED }).map(([how, oak]) => ({
      check: 'apiserver-unreachable',
      when: `${where}, when the master ${how}`,
      paste,
      proves: { oak },
    })),
  ),
  {
    check: 'control-plane-certs-expired',
    paste: manifests('oak') + kubectl('x509: certificate has expired or is not yet valid'),
    proves: ends(2025),
    disproves: ends(2026),
  },
  ...Object.entries({ gone: '', there: '  kube-scheduler.yaml' }).map(([state, file]) => ({
    check: 'control-plane-component-down',
    when: `when the manifest is ${state}`,
    paste:
      nodes('oak control-plane 10.5.0.12') +
      typed(
        'oak',
        'kubectl -n kube-system get pods -o wide',
        'NAME   READY   STATUS    RESTARTS   AGE   IP   NODE   NOMINATED NODE   READINESS GATES',
        ...['etcd', 'kube-apiserver', 'kube-controller-manager'].map(
          (pod) => `${pod}-oak   1/1   Running   0   90d   10.5.0.12   oak   <none>   <none>`,
        ),
      ),
    proves: `etcd.yaml  kube-apiserver.yaml  kube-controller-manager.yaml${file}`,
  })),
  {
    check: 'load-balancer-backend-mismatch',
    paste:
      nodes('oak control-plane 10.5.0.12') +
      typed(
        'gate',
        'cat /etc/haproxy/haproxy.cfg',
        'frontend front',
        '  bind *:6443',
        '  default_backend pool',
        'backend pool',
        '  server oak 10.9.0.12:6443 check',
      ),
    proves: briefAddresses('10.5.0.12/24'),
    disproves: briefAddresses('10.5.0.12/24', '10.9.0.12/24'),
  },
  {
    check: 'load-balancer-port-conflict',
    paste:
      addresses('oak', '10.5.0.12/24') +
      'Mar 10 09:00:01 oak haproxy[7]: [ALERT] (7) : Starting frontend front: cannot bind socket (Address already in use) for [0.0.0.0:6443]\n',
    proves: `${HOLDERS}\n${sockets('*:6443 kube-apiserver')}`,
    disproves: `${HOLDERS}\n${sockets('0.0.0.0:6443 haproxy')}`,
  },
  {
    check: 'stray-static-pod-manifest',
    paste: manifests('oak', 'etcd-2.yaml'),
    proves: podsOf('etcd'),
    disproves: podsOf('etcd-events'),
  },
]);
