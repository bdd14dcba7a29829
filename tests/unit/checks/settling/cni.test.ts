import { expect, it } from 'vitest';
import { daemonSets, flannelNode, listOf, node, pinged, podsAt, typed } from './outputs';
import { pasteOfCase, testSettling } from '@/tests/support/settling';
import { diagnosePaste } from '@/tests/support/paste';

const logged = (host: string, unit: string, message: string) =>
  typed(
    host,
    `journalctl -u ${unit}`,
    `Dec 01 10:00:00 ${host} ${unit}[7]: E1201 10:00:00.000000       7 main.go:1] ${message}`,
  );
const SANDBOX = 'failed to setup network for sandbox "ab12": ';
const calicoNode = (at: number, ip: string) =>
  node(`w${at}`, `10.0.0.1${at}`, { 'projectcalico.org/IPv4Address': `${ip}/24` });
const SYSCONFIG = typed(
  'w1',
  'cat /etc/sysconfig/flanneld',
  'FLANNEL_ETCD_ENDPOINTS="http://127.0.0.1:2379"\nFLANNEL_ETCD_PREFIX="/atomic.io/network"',
);
const NET_CONF = '{"Network":"10.244.0.0/16","Backend":{"Type":"vxlan"}}';
const SUBNET_ENV =
  'FLANNEL_NETWORK=10.244.0.0/16\nFLANNEL_SUBNET=10.244.1.1/24\nFLANNEL_MTU=1450\nFLANNEL_IPMASQ=true';
const listening = (port: number) =>
  `State  Recv-Q Send-Q Local Address:Port Peer Address:Port Process\nLISTEN 0      128        127.0.0.1:${port}      0.0.0.0:*`;

testSettling([
  {
    check: 'calico-cni-token-invalid',
    paste: logged(
      'w1',
      'kubelet',
      `${SANDBOX}plugin type="calico" failed (add): error getting ClusterInformation: connection is unauthorized: Unauthorized`,
    ),
    proves: daemonSets('calico-node'),
    disproves: daemonSets('kube-flannel-ds'),
  },
  {
    check: 'calico-wrong-autodetected-ip',
    paste: listOf(calicoNode(1, '10.0.0.11'), calicoNode(2, '10.0.0.12'), calicoNode(3, '192.168.50.13')),
    proves: pinged('192.168.50.13', 0),
    disproves: pinged('192.168.50.13', 2),
  },
  {
    check: 'cni-bin-dir-mismatch',
    paste: logged(
      'w1',
      'kubelet',
      `${SANDBOX}plugin type="flannel" failed (add): failed to find plugin "flannel" in path [/usr/lib/cni]`,
    ),
    proves: '/opt/cni/bin:\nbridge\nflannel\nloopback\n\n/usr/lib/cni:\nbridge\nloopback',
    disproves: '/opt/cni/bin:\nbridge\nloopback\n\n/usr/lib/cni:\nbridge\nloopback',
  },
  {
    check: 'cni-not-installed',
    paste: logged(
      'cp1',
      'kubelet',
      '"Container runtime network not ready" networkReady="NetworkReady=false reason:NetworkPluginNotReady message:Network plugin returns error: cni plugin not initialized"',
    ),
    proves: daemonSets(),
    disproves: daemonSets('kube-flannel-ds'),
  },
  {
    check: 'conflicting-cni-config',
    paste: typed('cp1', 'kubectl get pods -o wide', podsAt(['10.88.0.2', 'w1'], ['10.88.0.3', 'w2'])),
    proves: daemonSets('kube-flannel-ds'),
  },
  {
    check: 'flannel-backend-mixed',
    paste: logged('w1', 'flanneld', 'ignoring non-vxlan subnet(10.244.2.0/24): type=host-gw'),
    proves: listOf(flannelNode(1), flannelNode(2, { backend: 'host-gw' }), flannelNode(3)),
    disproves: listOf(flannelNode(1), flannelNode(2), flannelNode(3)),
  },
  {
    check: 'flannel-endpoint-behind-nat',
    paste: pasteOfCase('flannel-endpoint-behind-nat-1').replace(/^root@\S+ ping.*\n.*\n/m, ''),
    proves: pinged('10.0.12.4', 0),
    disproves: pinged('10.0.12.4', 2),
  },
  {
    check: 'flannel-etcd-api-mismatch',
    paste: pasteOfCase('flannel-etcd-api-mismatch-2'),
    proves: '',
    disproves: NET_CONF,
  },
  {
    check: 'flannel-etcd-config-missing',
    paste:
      SYSCONFIG.replace('127.0.0.1', '10.0.0.10') +
      typed('w1', `etcdctl set /coreos.com/network/config '${NET_CONF}'`, NET_CONF),
    proves: 'Error:  100: Key not found (/atomic.io) [14]',
    disproves: NET_CONF,
  },
  {
    check: 'flannel-etcd-endpoint-loopback',
    paste: SYSCONFIG + typed('w1', 'systemctl is-active flanneld', 'activating'),
    proves: listening(25),
    disproves: listening(2379),
  },
  {
    check: 'flannel-subnet-env-copied',
    paste: ['w1', 'w2'].map((host) => typed(host, 'cat /run/flannel/subnet.env', SUBNET_ENV)).join(''),
    proves: listOf(flannelNode(1), flannelNode(2)),
  },
  {
    check: 'flannel-sysconfig-unused',
    paste: SYSCONFIG + typed('w1', 'ip -br addr', 'flannel.1        UNKNOWN        10.244.1.0/32'),
    proves: '2211 /opt/bin/flanneld --ip-masq --kube-subnet-mgr\ninactive',
    disproves:
      '2211 /usr/bin/flanneld -etcd-endpoints=http://127.0.0.1:2379 -etcd-prefix=/atomic.io/network\nactive',
  },
  {
    check: 'flannel-wrong-interface',
    paste: listOf(flannelNode(1), flannelNode(2), flannelNode(3, { ip: '192.168.50.13' })),
    proves: pinged('192.168.50.13', 0),
    disproves: pinged('192.168.50.13', 2),
  },
  {
    check: 'flannel-wrong-interface',
    paste: typed('w1', 'bridge fdb show dev flannel.1', '6e:00:00:00:00:02 dst 10.0.2.15 self permanent'),
    proves: listOf(flannelNode(1), flannelNode(2, { ip: '10.0.2.15' }), flannelNode(3)),
    disproves: listOf(flannelNode(1), flannelNode(2), flannelNode(3)),
  },
]);

it('ends a copied subnet.env once its printed repair is pasted', () => {
  const copied =
    typed('w1', 'scp /run/flannel/subnet.env w2:/run/flannel/') +
    typed('w2', 'cat /run/flannel/subnet.env', SUBNET_ENV);
  const [{ check, fix }] = diagnosePaste(copied).findings;
  const [{ on, command }] = fix.steps;
  expect(check).toBe('flannel-subnet-env-copied');
  expect(diagnosePaste(copied, typed(on, command)).findings).toEqual([]);
});
