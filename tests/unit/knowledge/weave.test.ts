import { expect, it } from 'vitest';
import { clusterRunning, cniPortsOf } from '@/tests/support/agents';
import { alarms, commandsOf } from '@/tests/support/diagnose';
import { diagnosePaste } from '@/tests/support/paste';
import { on, zone } from '@/tests/unit/checks/traffic/pastes';

const cluster = (variables: Record<string, string> = {}) =>
  clusterRunning('weave-net', {
    name: 'weave',
    image: 'lab.invalid/weave-kube:2.8.1',
    env: Object.entries(variables).map(([name, value]) => ({ name, value })),
  });

const devices = (underlay = 1500, mtu = 1376) =>
  on(
    'worker-1',
    'ip addr',
    '1: lo: <LOOPBACK,UP,LOWER_UP> mtu 65536 qdisc noqueue state UNKNOWN group default',
    `2: ens3: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu ${underlay} qdisc fq_codel state UP group default`,
    '    inet 192.168.56.21/24 brd 192.168.56.255 scope global ens3',
    `4: datapath: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu ${mtu} qdisc noqueue state UNKNOWN group default`,
    `6: weave: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu ${mtu} qdisc noqueue state UP group default`,
    '    inet 10.44.0.0/12 brd 10.47.255.255 scope global weave',
    `9: vethwe-bridge@vethwe-datapath: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu ${mtu} qdisc noqueue master weave state UP group default`,
    '10: vxlan-6784: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 65535 qdisc noqueue master datapath state UNKNOWN group default',
  );
const firewall = (ports: string) =>
  zone('worker-1', `10250/tcp ${ports}`, '  forward: yes', '  masquerade: yes');
const OPEN = firewall('6783/tcp 6783-6784/udp');

it('draws a healthy cluster, and raises nothing', () => {
  const report = diagnosePaste(cluster({ WEAVE_MTU: '1376' }), devices() + OPEN);
  expect(alarms(report)).toEqual([]);
  expect(report.network).toMatchObject({
    summary: 'Weave Net VXLAN, UDP 6784, MTU 1376',
    podRanges: ['10.32.0.0/12'],
  });
  expect(cniPortsOf(cluster())).toEqual(['UDP 6784', 'UDP 6783', 'TCP 6783']);
});

it('is known by its devices alone', () => {
  expect(diagnosePaste(devices()).network.cni).toBe('weave');
});

it('finds a firewall that closes both data ports, and opens the control port too', () => {
  const report = diagnosePaste(cluster(), devices() + firewall(''));
  expect(alarms(report)).toEqual(['error overlay-port-blocked worker-1']);
  expect(JSON.stringify(report.findings[0].fix)).toMatch(/6784\/udp.*TCP 6783/);
});

it.each(['6783/udp', '6784/udp'])('works with only %s of the two', (port) => {
  expect(alarms(diagnosePaste(cluster(), devices() + firewall(`6783/tcp ${port}`)))).toEqual([]);
});

it('needs UDP 6783, and no MTU that fits, without the fast datapath', () => {
  const sleeve = cluster({ WEAVE_NO_FASTDP: '1' });
  expect(alarms(diagnosePaste(sleeve, devices(1500, 65535) + OPEN))).toEqual([]);
  expect(alarms(diagnosePaste(sleeve, firewall('6783/tcp 6784/udp')))).toEqual([
    'error overlay-port-blocked worker-1',
  ]);
});

it('lowers its MTU to a multiple of four that leaves its allowance', () => {
  expect(commandsOf(diagnosePaste(cluster(), devices(1402)), 'mtu-too-large')).toContain('WEAVE_MTU=1316');
});

it('moves its own range', () => {
  const report = diagnosePaste(cluster({ IPALLOC_RANGE: '192.168.0.0/16' }));
  expect(commandsOf(report, 'pod-cidr-overlaps-host-network')).toMatch(
    /daemonset\/weave-net -c weave '?IPALLOC_RANGE=10\./,
  );
});
