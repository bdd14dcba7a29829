import { expect, it } from 'vitest';
import { clusterRunning, cniPortsOf } from '@/tests/support/agents';
import { alarms } from '@/tests/support/diagnose';
import { diagnosePaste } from '@/tests/support/paste';
import { on, zone } from '@/tests/unit/checks/traffic/pastes';

const cluster = (...flags: string[]) =>
  clusterRunning('kube-router', {
    name: 'kube-router',
    image: 'lab.invalid/kube-router:v2.5.0',
    args: ['--run-router=true', ...flags],
  });

const DEVICES = on(
  'worker-1',
  'ip addr',
  '1: lo: <LOOPBACK,UP,LOWER_UP> mtu 65536 qdisc noqueue state UNKNOWN group default',
  '2: ens3: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 1500 qdisc fq_codel state UP group default',
  '    inet 192.168.56.21/24 brd 192.168.56.255 scope global ens3',
  '3: kube-bridge: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 1500 qdisc noqueue state UP group default',
  '    inet 10.244.1.1/24 brd 10.244.1.255 scope global kube-bridge',
  '4: tunl0@NONE: <NOARP> mtu 1480 qdisc noop state DOWN group default',
  '5: tun-5c1e09ab37f@ens3: <POINTOPOINT,NOARP,UP,LOWER_UP> mtu 1480 qdisc noqueue state UNKNOWN group default',
  '6: veth1f0c52a7@if2: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 1500 qdisc noqueue master kube-bridge state UP group default',
);
const firewall = (ports: string, protocols = '') =>
  zone('worker-1', `10250/tcp ${ports}`, `  protocols: ${protocols}`, '  forward: yes', '  masquerade: yes');

it('draws a healthy cluster, and raises nothing', () => {
  const report = diagnosePaste(cluster('--overlay-type=full'), DEVICES + firewall('179/tcp', '4'));
  expect(alarms(report)).toEqual([]);
  expect(report.network.summary).toBe('kube-router IPIP, IP protocol 4');
});

it('is known by its devices alone', () => {
  expect(diagnosePaste(DEVICES).network.cni).toBe('kube-router');
});

it.each([
  [[], ['IP protocol 4', 'TCP 179']],
  [['--enable-overlay=false', '--bgp-port=1790'], ['TCP 1790']],
  [['--overlay-encap=fou', '--overlay-encap-port=5000', '--enable-ibgp=false'], ['UDP 5000']],
])('with %j, a join needs %j', (flags, ports) => {
  expect(cniPortsOf(cluster(...flags))).toEqual(ports);
});

it('finds a closed BGP port, and confirms the fix with its own tool', () => {
  const report = diagnosePaste(cluster(), firewall(''));
  expect(alarms(report)).toEqual(['error bgp-port-blocked worker-1']);
  expect(report.findings[0].fix.confirm?.command).toContain('gobgp neighbor');
  expect(JSON.stringify(report.findings[0])).not.toMatch(/calico/i);
});

it('finds a blocked tunnel only where one is needed', () => {
  expect(alarms(diagnosePaste(cluster(), firewall('179/tcp')))).toEqual([]);
  const report = diagnosePaste(cluster('--overlay-type=full'), DEVICES + firewall('179/tcp'));
  expect(alarms(report)).toEqual(['error ipip-blocked worker-1']);
  expect(report.findings[0].fix.steps.at(-1)?.text).toContain('--overlay-encap=fou');
});

it('finds a blocked Foo-over-UDP port', () => {
  const report = diagnosePaste(
    cluster('--overlay-type=full', '--overlay-encap=fou'),
    DEVICES + firewall('179/tcp', '4'),
  );
  expect(alarms(report)).toEqual(['error overlay-port-blocked worker-1']);
  expect(report.findings[0].title).toContain('UDP 5555');
});
