import { describe, expect, it } from 'vitest';
import { diagnosePaste } from '@/tests/support/paste';
import { alarmsIn, annotations, flannelLog, inet, link, run, subnetEnv } from '../overlay/pastes';

const device = (host: string, ip: string, local = '10.0.0.5') =>
  run(
    host,
    'ip -d addr show flannel.1',
    link('flannel.1', 1450),
    `    vxlan id 1 local ${local} dev eth0 dstport 8472`,
    inet(`${ip}/32`, 'flannel.1'),
  );
const node = (n: number, backend = 'vxlan') =>
  annotations(`w${n}`, { 'backend-type': backend, 'public-ip': `10.0.0.${n}` }, `10.244.${n}.0/24`);
const routes = (command: string, ...peers: number[]) =>
  run(
    'w1',
    command,
    'default via 10.0.0.254 dev eth0',
    '10.244.1.0/24 dev cni0 proto kernel scope link',
    ...peers.map((n) => `10.244.${n}.0/24 via 10.244.${n}.0 dev flannel.1 onlink`),
  );
const three = [node(1), node(2), node(3)];
const file = subnetEnv('w1', '10.244.1.1/24');
const noDevice = run('w1', 'ip link', link('lo', 65536), link('eth0'));
const noKey = (path: string) =>
  flannelLog('w1', `failed to retrieve network config: 100: Key not found (${path}) [7]`);
const write = (verb: string) =>
  run('w1', `etcdctl ${verb} /coreos.com/network/config '{"Network":"10.244.0.0/16"}'`);
const chose = (host: string, ip: string) =>
  flannelLog(host, `Using interface with name eth0 and address ${ip}`);
const backend = (host: string, type: string) =>
  flannelLog(host, `Found network config - Backend type: ${type}`);

const FAULTS = {
  'error flannel-subnet-env-stale w1': {
    'the device': [file, device('w1', '10.244.7.0')],
    'the podCIDR': [node(1), subnetEnv('w1', '10.244.0.1/24')],
    "the device, though the subnet is now another's": [
      ...three,
      subnetEnv('w1', '10.244.2.1/24'),
      device('w1', '10.244.1.0'),
    ],
  },
  'error flannel-device-or-routes-lost w1': {
    'no device': [file, noDevice],
    "ip's error": [...three, run('w1', 'ip link show flannel.1', 'Device "flannel.1" does not exist.')],
    'no address': [file, run('w1', 'ip addr show flannel.1', link('flannel.1', 1450))],
    'one route': [...three, routes('ip route', 2)],
    'no forwarding entries': [...three, routes('ip route', 2, 3), run('w1', 'bridge fdb show dev flannel.1')],
  },
  'error flannel-network-mismatch w1': {
    'subnet.env': [subnetEnv('w1', '10.9.1.1/24')],
    'the log': [
      flannelLog(
        'w1',
        'subnet "10.244.0.0/16" specified in the flannel net config doesn\'t contain "10.9.1.0/24" PodCIDR of the "w1" node',
      ),
    ],
  },
  'error flannel-network-mismatch': {
    'excerpts of the two settings': [
      run(
        'cp',
        'kubectl -n kube-system get cm kubeadm-config -o yaml | grep podSubnet',
        '      podSubnet: 10.9.0.0/16',
      ),
      run(
        'cp',
        'kubectl -n kube-flannel get cm kube-flannel-cfg -o yaml | grep Network',
        '      "Network": "10.244.0.0/16",',
      ),
    ],
  },
  'error flannel-lease-missing w2': {
    'a listing of keys': [
      run(
        'cp',
        'kubectl get nodes',
        'NAME  STATUS  ROLES   AGE  VERSION',
        'w1    Ready   <none>  9d   v1.9.6',
        'w2    Ready   <none>  9d   v1.9.6',
      ),
      run('cp', 'etcdctl ls /coreos.com/network/subnets', '/coreos.com/network/subnets/10.244.1.0-24'),
      file,
      subnetEnv('w2', '10.244.2.1/24'),
    ],
  },
  'error flannel-wrong-interface': {
    "a peer's table": [
      run('w1', 'bridge fdb show dev flannel.1', '3a:00:00:00:00:01 dst 10.0.2.15 self permanent'),
    ],
  },
  'error flannel-wrong-interface w3': {
    'a second network': [
      chose('w1', '10.0.0.1'),
      chose('w2', '10.0.0.2'),
      chose('w3', '172.20.0.3'),
      run('w3', 'ip addr show eth1', link('eth1'), inet('10.0.0.3/24', 'eth1')),
    ],
  },
  'error flannel-wrong-interface w1 w2': {
    logs: [chose('w1', '10.0.2.15'), chose('w2', '10.0.2.15')],
    devices: [device('w1', '10.244.1.0', '10.0.2.15'), device('w2', '10.244.2.0', '10.0.2.15')],
  },
  'error flannel-backend-mixed w3': {
    logs: [backend('w1', 'vxlan'), backend('w2', 'vxlan'), backend('w3', 'host-gw')],
  },
  'error flannel-backend-mixed': {
    'one log': [flannelLog('w1', 'ignoring non-vxlan subnet(10.244.3.0/24): type=host-gw')],
  },
  'error flannel-etcd-config-missing': {
    "v2's error": [noKey('/coreos.com')],
    'another prefix': [write('set'), noKey('/atomic.io')],
    "v3's error": [
      flannelLog('w1', "Couldn't fetch network config: flannel config not found in etcd store."),
    ],
  },
  'error flannel-etcd-api-mismatch': {
    'a put': [write('put'), noKey('/coreos.com')],
    'no v2 API': [flannelLog('w1', "Couldn't fetch network config: client: response is invalid json.")],
  },
};

describe.each(Object.entries(FAULTS))('%s', (alarm, forms) => {
  it.each(Object.entries(forms))('from %s', (_, parts) => expect(alarmsIn(parts)).toEqual([alarm]));
});

it.each(
  Object.entries({
    '.1/24 against .0/32': [file, device('w1', '10.244.1.0')],
    'host-gw with no device': [node(1, 'host-gw'), subnetEnv('w1', '10.244.1.1/24', 1500), noDevice],
    'a single node': [file, routes('ip route')],
    'filtered routes': [...three, routes('ip route | grep -v 244.3', 2)],
    'routes that came back': [...three, routes('ip route'), routes('ip route', 2, 3)],
    'a device that came back': [file, noDevice, device('w1', '10.244.1.0')],
    'one machine on NAT': [chose('w1', '10.0.2.15')],
    'a config written since': [noKey('/coreos.com'), write('set')],
  }),
)('is quiet on %s', (_, parts) => expect(alarmsIn(parts)).toEqual([]));

it('breaks only the link whose route is lost', () => {
  const [{ links }] = diagnosePaste([...three, routes('ip route', 2)].join('')).findings;
  expect(links).toMatchObject([{ nodes: ['w1'], peers: ['w3'], state: 'broken' }]);
});
