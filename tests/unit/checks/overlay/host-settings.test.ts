import { spawnSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { outcomeOf } from '@/tests/support/diagnose';
import { diagnosePaste } from '@/tests/support/paste';
import { alarmsIn, flannelLog, link, run, subnetEnv } from './pastes';

const FORWARD = 'net.ipv4.ip_forward';
const BRIDGE = 'net.bridge.bridge-nf-call-iptables';
const sysctl = (key: string, value: number) => run('w1', `sysctl ${key}`, `${key} = ${value}`);
const preflight = run(
  'w1',
  'kubeadm join',
  '\t[ERROR FileContent--proc-sys-net-ipv4-ip_forward]: /proc/sys/net/ipv4/ip_forward contents are not set to 1',
);
const noKey = run(
  'w1',
  `sysctl ${BRIDGE}`,
  'sysctl: cannot stat /proc/sys/net/bridge/bridge-nf-call-iptables: No such file or directory',
);
const flannel = subnetEnv('w1', '10.244.1.1/24');
const calico = run('w1', 'ip link | grep cali', link('cali0123456789a@if3', 1480));
const LAN = '10.0.0.0/24 dev eth0 proto kernel scope link src 10.0.0.5';
const noDefault = flannelLog(
  'w1',
  'Failed to find any valid interface to use: failed to get default interface: Unable to find default route',
);
const nmcli = (state: string) =>
  run(
    'w1',
    'nmcli device status',
    'DEVICE  TYPE  STATE  CONNECTION',
    'eth0  ethernet  connected  eth0',
    `flannel.1  vxlan  ${state}  --`,
  );
const rules = (...lines: string[]) =>
  run('w1', 'ip rule', '0:\tfrom all lookup local', ...lines, '32766:\tfrom all lookup main');
const CLOUD_RULE = '30400:\tfrom 10.0.0.5 lookup 30400';

const FAULTS = {
  'error ip-forward-disabled w1': {
    sysctl: [sysctl(FORWARD, 0)],
    '/proc': [run('w1', 'cat /proc/sys/net/ipv4/ip_forward', '0')],
    "kubeadm's preflight": [preflight],
    'a later file': [
      run(
        'w1',
        'grep -r ip_forward /etc/sysctl.d',
        `/etc/sysctl.d/99-cis.conf:${FORWARD}=0`,
        `/etc/sysctl.d/10-k8s.conf:${FORWARD}=1`,
      ),
    ],
    'a file that is not applied': [
      sysctl(FORWARD, 0),
      run('w1', 'cat /etc/sysctl.d/*.conf', `${FORWARD} = 1`),
    ],
  },
  'error bridge-netfilter-off w1': {
    sysctl: [flannel, sysctl(BRIDGE, 0)],
    'no such key': [flannel, noKey],
    lsmod: [flannel, run('w1', 'lsmod | grep br_netfilter')],
    "flannel's log": [
      flannelLog(
        'w1',
        'Failed to check br_netfilter: stat /proc/sys/net/bridge/bridge-nf-call-iptables: no such file or directory',
      ),
    ],
  },
  'error no-default-route w1': {
    'ip route': [run('w1', 'ip route', LAN)],
    "flannel's log": [noDefault],
    "k3s's log": [
      run(
        'w1',
        'k3s server',
        'FATA[0000] no default routes found in "/proc/net/route" or "/proc/net/ipv6_route"',
      ),
    ],
    'an unroutable API': [
      flannelLog(
        'w1',
        'Failed to create SubnetManager: dial tcp 10.96.0.1:443: connect: network is unreachable',
      ),
    ],
  },
  'warning networkmanager-manages-cni-devices w1': {
    nmcli: [nmcli('disconnected')],
    'nmcli -t': [run('w1', 'nmcli -t device', 'cni0:bridge:connected:cni0')],
    'nmcli device show': [
      run('w1', 'nmcli device show tunl0 | grep STATE', 'GENERAL.STATE:   100 (connected)'),
    ],
  },
  'error networkmanager-manages-cni-devices w1': {
    DHCP: [nmcli('connecting (getting IP configuration)')],
    'its log': [
      'Mar  1 10:00:00 w1 NetworkManager[7]: <info>  [1.2] dhcp4 (cali0123456789a): activation: beginning transaction',
    ],
  },
  'error nm-cloud-setup-policy-route w1': {
    'ip rule': [rules(CLOUD_RULE)],
    'its table': [
      run('w1', 'ip route show table 30400', 'default via 10.0.0.1 dev eth0 proto static metric 10'),
    ],
  },
};

describe.each(Object.entries(FAULTS))('%s', (alarm, forms) => {
  it.each(Object.entries(forms))('from %s', (_, parts) => expect(alarmsIn(parts)).toEqual([alarm]));
});

it.each(
  Object.entries({
    'forwarding off in a pod': [run('w1', `kubectl exec web -- sysctl ${FORWARD}`, `${FORWARD} = 0`)],
    'forwarding turned on': [
      preflight,
      sysctl(FORWARD, 0),
      run('w1', 'echo 1 > /proc/sys/net/ipv4/ip_forward'),
    ],
    'a 0 that a later file overrides': [
      flannel,
      run('w1', 'sysctl --system', `${BRIDGE} = 0`, `${BRIDGE} = 1`),
    ],
    'no bridge filter under Calico': [calico, noKey],
    'br_netfilter built in': [flannel, sysctl(BRIDGE, 1), run('w1', 'lsmod | grep br_netfilter')],
    'br_netfilter loaded since': [flannel, noKey, run('w1', 'modprobe br_netfilter')],
    'filtered routes': [run('w1', 'ip route | grep eth0', LAN)],
    "a pod's routes": [run('w1', 'kubectl exec web -- ip route', LAN)],
    'a route for Services': [run('w1', 'ip route', LAN, '10.96.0.0/12 dev eth0 scope link')],
    'a default route added since': [noDefault, run('w1', 'ip route add default via 10.0.0.1')],
    'unmanaged devices': [nmcli('disconnected'), nmcli('unmanaged')],
    'watched devices': [nmcli('connected (externally)')],
    "a VPN's rule": [rules('5270:\tfrom all lookup 52')],
    'the main table first': [rules('30350:\tfrom 10.0.0.5 lookup main suppress_prefixlength 0', CLOUD_RULE)],
    'rule 30400 gone since': [rules(CLOUD_RULE), rules()],
  }),
)('is quiet on %s', (_, parts) => expect(alarmsIn(parts)).toEqual([]));

it.each([
  'ip-forward-disabled',
  'bridge-netfilter-off',
  'no-default-route',
  'nm-cloud-setup-policy-route',
  'mtu-too-large',
  'vtep-mac-stale',
  'vxlan-module-missing',
  'vxlan-port-in-use',
  'flannel-device-or-routes-lost',
])('%s does not pass unseen', (check) =>
  expect(outcomeOf(diagnosePaste(flannel), check)).toBe('needs-evidence'),
);

it('finds only the lines that turn forwarding off, with the command of its fix', () => {
  const [search] = diagnosePaste(sysctl(FORWARD, 0)).findings[0].fix.steps;
  const off = [`${FORWARD}=0`, '  net/ipv4/ip_forward = 0', 'net.ipv4.conf.all.forwarding\t= 0'];
  const others = [
    `#${FORWARD}=0`,
    `${FORWARD}=1`,
    `${FORWARD}_use_pmtu = 0`,
    'net.ipv6.conf.all.forwarding=0',
  ];
  const onInput = search.command.replace(/ \/etc.*/, ' -');
  const { stdout } = spawnSync('sh', ['-c', onInput], {
    input: [...off, ...others].join('\n'),
    encoding: 'utf8',
  });
  expect(stdout.trimEnd().split('\n')).toEqual(off);
});
