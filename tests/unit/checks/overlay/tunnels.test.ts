import { describe, expect, it } from 'vitest';
import { diagnosePaste } from '@/tests/support/paste';
import { alarmsIn, annotations, ether, flannelLog, inet, link, run, subnetEnv } from './pastes';

const [OLD, NEW] = ['3a:00:00:00:00:01', '3a:00:00:00:00:02'];
const links = (...lines: string[]) => run('w1', 'ip -d link', link('lo', 65536), ...lines);
const DOWN = { flags: 'NOARP' };
const vxlan = (port: number) => `    vxlan id 1 srcport 0 0 dstport ${port} nolearning`;
const device = (host: string, mac: string, ip = '10.244.1.0') =>
  run(host, 'ip addr show flannel.1', link('flannel.1', 1450), ether(mac), inet(`${ip}/32`, 'flannel.1'));
const published = (mac: string) =>
  annotations(
    'w1',
    { 'backend-type': 'vxlan', 'backend-data': `'{"VtepMAC":"${mac}"}'`, 'public-ip': '10.0.0.5' },
    '10.244.1.0/24',
  );
const entry = (mac: string) =>
  run('w2', 'ip neigh | grep flannel', `10.244.1.0 dev flannel.1 lladdr ${mac} PERMANENT`);
const unsupported = flannelLog('w1', 'Error registering network: operation not supported');
const taken = flannelLog(
  'w1',
  'Error registering network: failed to set interface flannel.1 to UP state: address already in use',
);
const hostGw = (node: string, ip: string) =>
  annotations(node, { 'backend-type': 'host-gw', 'public-ip': ip });
const threeDirect = [hostGw('w1', '10.0.1.5'), hostGw('w2', '10.0.2.5'), hostGw('w3', '10.0.2.6')];
const mask = (bits: number) => run('w1', 'ip addr show eth0', link('eth0'), inet(`10.0.1.5/${bits}`, 'eth0'));
const ping = (size: number, received: number) =>
  run(
    'w1',
    `ping -c1 -M do -s ${size} 10.0.0.6`,
    `PING 10.0.0.6 (10.0.0.6) ${size}(${size + 28}) bytes of data.`,
    `1 packets transmitted, ${received} received, ${100 - 100 * received}% packet loss, time 0ms`,
  );
const directPool =
  run(
    'cp',
    'calicoctl get ippool -o wide',
    'NAME  CIDR           NAT   IPIPMODE  VXLANMODE  DISABLED  SELECTOR',
    'main  10.244.0.0/16  true  Never     Never      false     all()',
  ) +
  run(
    'cp',
    'calicoctl get nodes -o wide',
    'NAME  ASN      IPV4         IPV6',
    'w1    (64512)  10.0.1.5/24',
    'w2    (64512)  10.0.2.5/24',
    'w3    (64512)  10.0.2.6/24',
  );
const fitting = links(link('eth0'), link('flannel.1', 1450));
const routedPods = (...mtus: number[]) =>
  links(
    link('eth0'),
    link('vxlan.calico', 1450),
    ...mtus.map((mtu, n) => link(`cali0123456789${n}@if2`, mtu)),
  );

const FAULTS = {
  'error mtu-too-large w1': {
    'most routed pods': [routedPods(1500, 1500, 1450)],
    'a narrow NIC': [links(link('eth0', 1400), link('flannel.1', 1450))],
    'a VPN under the tunnel': [
      links(
        link('eth0'),
        link('wg0', 1420),
        link('flannel.1', 1450),
        '    vxlan id 1 local 10.8.0.1 dev wg0 dstport 8472',
      ),
    ],
    "Calico's IPIP": [links(link('eth0', 1450), link('tunl0@NONE', 1440), link('cali0123456789a@if3', 1440))],
    Cilium: [links(link('eth0', 1450), link('cilium_host@cilium_net'), link('cilium_vxlan'))],
    'subnet.env': [subnetEnv('w1', '10.244.1.1/24'), run('w1', 'cat /sys/class/net/eth0/mtu', '1400')],
    'netstat -i': [
      run('w1', 'netstat -i', 'eth0  1400  9 0 0 0  9 0 0 0 BMRU', 'flannel.1  1450  9 0 0 0  9 0 0 0 BMRU'),
    ],
    'inside a pod': [fitting, run('w1', 'kubectl exec web -- cat /sys/class/net/eth0/mtu', '1500')],
    "Calico's ConfigMap": [
      run('w1', 'kubectl get cm calico-config -o yaml | grep mtu', '  veth_mtu: "1500"'),
      links(link('eth0'), link('tunl0@NONE', 1480)),
    ],
    pings: [fitting, ping(1372, 1), ping(1472, 0)],
  },
  'error vtep-mac-stale w1': {
    'the annotation': [published(OLD), device('w1', NEW)],
    "a peer's entry": [device('w1', NEW), entry(OLD)],
    grep: [published(OLD), run('w1', 'ip link show flannel.1 | grep ether', ether(NEW))],
  },
  'error vtep-mac-stale w2': {
    'a peer that missed the change': [published(NEW), device('w1', NEW), entry(OLD)],
  },
  'error vtep-mac-duplicate w1 w2': { devices: [device('w1', OLD), device('w2', OLD, '10.244.2.0')] },
  'error vtep-mac-duplicate': {
    "a peer's table": [
      run('cp', 'ip neigh show dev flannel.1', ...[1, 2].map((n) => `10.244.${n}.0 lladdr ${OLD} PERMANENT`)),
    ],
  },
  'error vxlan-module-missing w1': {
    "flannel's log": [unsupported],
    "Calico's log": [
      run(
        'w1',
        'crictl logs 1a',
        '2024-03-01 10:00:00.1 [WARNING][7] felix/vxlan_mgr.go 1: Failed to configure VXLAN tunnel device, retrying... error=operation not supported',
      ),
    ],
    modprobe: [
      published(OLD),
      run('w1', 'modprobe vxlan', 'modprobe: FATAL: Module vxlan not found in directory /lib/modules/5.15.0'),
    ],
  },
  'error vxlan-port-in-use w1': {
    "flannel's log": [taken],
    "Cilium's log": [
      run(
        'w1',
        'crictl logs 1a',
        'level=fatal msg="failed to setup vxlan tunnel device: setting up device cilium_vxlan: address already in use"',
      ),
    ],
    devices: [links(link('vxlan0'), vxlan(8472), link('vxlan.calico', 1450, DOWN), vxlan(8472))],
  },
  'error direct-routing-across-subnets w1': {
    'a mask': [...threeDirect, mask(24)],
    Calico: [directPool],
    'addresses far apart': [hostGw('w1', '172.16.0.5'), ...threeDirect.slice(1)],
    "flannel's log": [
      flannelLog(
        'w1',
        'Error adding route to 10.244.2.0/24 via 10.0.2.5 dev index 2: network is unreachable',
      ),
    ],
    "Cilium's log": [
      run(
        'w1',
        'crictl logs 1a',
        'level=warning error="route to destination 10.0.2.5 contains gateway 10.0.1.1, must be directly reachable"',
      ),
    ],
  },
};

describe.each(Object.entries(FAULTS))('%s', (alarm, forms) => {
  it.each(Object.entries(forms))('from %s', (_, parts) => expect(alarmsIn(parts)).toEqual([alarm]));
});

it.each(
  Object.entries({
    '1450 on 1500': [fitting, ping(1472, 1)],
    'one routed pod that started before the rest': [routedPods(1500, 1450, 1450)],
    'an idle bridge': [links(link('eth0'), link('flannel.1', 1450), link('cni0'))],
    "Docker's own containers": [
      links(
        link('eth0'),
        link('flannel.1', 1450),
        link('docker0'),
        link('veth1a@if2', 1500, { more: 'master docker0' }),
      ),
    ],
    'a jumbo data network': [links(link('eth0'), link('eth1', 9000), link('flannel.1', 8950))],
    "Cilium's devices at 1500": [links(link('eth0'), link('cilium_host@cilium_net'), link('cilium_vxlan'))],
    'MACs from either side of a restart': [
      published(OLD),
      run('w1', 'systemctl restart flanneld'),
      device('w1', NEW),
    ],
    'an old entry beside the right one': [
      published(NEW),
      run(
        'w2',
        'bridge fdb | grep dst',
        ...[OLD, NEW].map((mac) => `${mac} dev flannel.1 dst 10.0.0.5 self permanent`),
      ),
    ],
    'vxlan built in': [published(OLD), run('w1', 'lsmod | grep vxlan'), device('w1', OLD)],
    'a module loaded since': [unsupported, run('w1', 'modprobe vxlan')],
    'devices on different ports': [links(link('vxlan0'), vxlan(4789), link('flannel.1', 1450), vxlan(8472))],
    'a port freed since': [taken, device('w1', NEW)],
    'BGP to the fabric': [
      directPool,
      run('cp', 'calicoctl get bgppeer', 'NAME  PEERIP    NODE      ASN', 'tor   10.0.1.1  (global)  65000'),
    ],
    'one wide subnet': [...threeDirect, mask(20)],
  }),
)('is quiet on %s', (_, parts) => expect(alarmsIn(parts)).toEqual([]));

it('tells one story, with the missing module on top', () => {
  const story = alarmsIn([
    run(
      'cp',
      'kubectl get nodes',
      'NAME  STATUS    ROLES          AGE  VERSION',
      'cp    Ready     control-plane  9d   v1.29.1',
      'w1    NotReady  <none>         9d   v1.29.1',
    ),
    run(
      'cp',
      'kubectl -n kube-flannel get pods -o wide',
      'NAME                   READY  STATUS            RESTARTS  AGE  IP        NODE',
      'kube-flannel-ds-aaaaa  1/1    Running           0         9d   10.0.0.4  cp',
      'kube-flannel-ds-bbbbb  0/1    CrashLoopBackOff  9         9d   10.0.0.5  w1',
    ),
    unsupported,
    run(
      'w1',
      'journalctl -u kubelet -o cat',
      'loadFlannelSubnetEnv failed: open /run/flannel/subnet.env: no such file or directory',
    ),
  ]);
  expect(story.filter((alarm) => !alarm.startsWith(' '))).toEqual(['error vxlan-module-missing w1']);
  expect(story.map((alarm) => alarm.trim().split(' ')[1])).toEqual(
    expect.arrayContaining(['cni-agent-not-running', 'flannel-subnet-env-missing', 'node-not-ready']),
  );
});

it.each([
  ['another overlay', [link('vx-data', 1450), vxlan(4789), link('flannel.1', 1450), vxlan(8472)]],
  [
    'another NIC',
    [link('eth1', 1400), link('flannel.1', 1450), vxlan(8472).replace('id 1', 'id 1 dev eth0')],
  ],
])('does not take %s for an underlay that is not shown', (_, lines) => {
  expect(diagnosePaste(run('w1', 'ip -d link | grep -v eth0:', ...lines)).findings).toEqual([]);
});

it('gives the MTU that fits, and the links that it breaks', () => {
  const [finding] = diagnosePaste(links(link('eth0', 1400), link('flannel.1', 1450))).findings;
  expect(finding.title).toContain('only 1350 fits');
  expect(finding.links).toMatchObject([{ nodes: ['w1'], peers: 'all', state: 'broken' }]);
});

it("takes Calico's range and tunnel from a host's routes, where no pool is seen", () => {
  const networkWith = (pod: string) =>
    diagnosePaste(
      routedPods(1450) +
        run(
          'w1',
          'ps -o args= -C kube-controller-manager',
          'kube-controller-manager --cluster-cidr=10.42.0.0/16',
        ) +
        run(
          'w1',
          'ip route',
          'default via 10.0.0.1 dev eth0',
          '10.42.20.64/26 via 10.42.20.64 dev vxlan.calico onlink',
          `${pod} dev cali01234567890 scope link`,
        ),
    ).network;
  expect(networkWith('10.42.7.3')).toMatchObject({
    pools: [{ cidr: '10.42.0.0/16' }],
    dataPath: { backend: 'vxlan' },
  });
  expect(networkWith('192.168.7.3').pools).toEqual([]);
});
