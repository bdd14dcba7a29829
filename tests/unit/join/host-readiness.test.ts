import { describe, expect, it } from 'vitest';
import { hostReadiness } from '@/lib/join/host-readiness';
import { buildCluster } from '@/tests/support/cluster';
import { NOW } from '@/tests/support/objects';
import { evidenceOf } from '@/tests/support/paste';
import {
  atVersion,
  links,
  listening,
  nic,
  PROBE,
  reportOf,
  ROUTES,
  sceneOf,
  unmetIn,
  type Scene,
} from './scene';

const PEER = evidenceOf(reportOf({ 'kubelet --version': null }, 'worker-2', '192.168.56.22'), 'peer.txt');

const readiness = (text: string, scene: Scene = {}) =>
  hostReadiness({
    ...sceneOf({ more: PEER.observations, ...scene }),
    host: evidenceOf(text),
    receivedAt: NOW,
  });

const SWAP = { 'cat /proc/swaps': 'Filename\tType\tSize\tUsed\tPriority\n/swap.img file 2097148 0 -2' };
const CGROUPFS = { 'cat /etc/containerd/config.toml': 'version = 2' };
const ON_CGROUPFS = { setup: { kubelet: { cgroupDriver: 'cgroupfs' } } };
const NO_BRIDGE = {
  'sysctl net.bridge.bridge-nf-call-iptables':
    'sysctl: cannot stat /proc/sys/net/bridge/bridge-nf-call-iptables: No such file or directory',
};
const NO_FORWARDING = { 'sysctl net.ipv4.ip_forward': 'net.ipv4.ip_forward = 0' };
const CA_ONLY = { 'ls /etc/kubernetes': 'manifests\npki', 'ls /etc/kubernetes/pki': 'ca.crt' };
const CLONE = { 'cat /etc/machine-id': buildCluster().node('worker-1').status.nodeInfo.machineID };
const LEFTOVERS = ['failed leftovers leftovers-of-earlier-install'];
const BLOCKED = ['failed api firewall-blocks-api-port'];
const AS_MASTER: Scene = { newcomer: { role: 'control-plane' } };
const kubelet = (version: string) => ({ 'kubelet --version': `Kubernetes ${version}` });
const clock = (time: string) => ({ 'date -u +%Y-%m-%dT%H:%M:%SZ': `2026-03-10T${time}Z` });
const probe = (failure: string) => ({ [PROBE]: `connect to 192.168.56.10 port 6443 failed: ${failure}` });

describe('host readiness', () => {
  it.each<[string, Record<string, string | null>, string[], Scene?]>([
    ['a prepared, bare host', {}, []],
    ['the same as a master', {}, [], AS_MASTER],
    ['a newer kubelet', kubelet('v1.35.0'), ['failed version version-skew-unsupported']],
    ['an older kubelet', kubelet('v1.33.1'), ['warning version version-skew-unsupported']],
    ['another patch release', kubelet('v1.34.1'), []],
    [
      'no kubelet',
      { 'kubelet --version': null, 'systemctl is-enabled kubelet': 'not-found' },
      ['failed version join-kubelet-missing'],
    ],
    ['no runtime', { 'ps -eo args': 'COMMAND' }, ['failed runtime join-runtime-missing']],
    [
      'a disabled CRI plugin',
      { 'cat /etc/containerd/config.toml': 'disabled_plugins = ["cri"]' },
      ['failed runtime cri-plugin-disabled'],
      ON_CGROUPFS,
    ],
    [
      'an old containerd',
      { 'containerd --version': 'containerd github.com/containerd/containerd v1.5.9 1407cab' },
      ['failed runtime container-runtime-too-old'],
    ],
    ['another cgroup driver', CGROUPFS, ['failed cgroups cgroup-driver-mismatch']],
    ['cgroupfs on both sides', CGROUPFS, [], ON_CGROUPFS],
    ["the kubelets' driver unread", CGROUPFS, ['unknown cgroups'], { setup: { kubelet: undefined } }],
    ['swap', SWAP, ['failed swap swap-enabled']],
    [
      'swap that is allowed',
      SWAP,
      [],
      { setup: { kubelet: { cgroupDriver: 'systemd', failSwapOn: false } } },
    ],
    ['no br_netfilter under flannel', NO_BRIDGE, ['failed br-netfilter bridge-netfilter-off']],
    ['no br_netfilter under Calico', NO_BRIDGE, [], { shape: { cni: 'calico' } }],
    [
      'the same before 1.30',
      { ...NO_BRIDGE, ...kubelet('v1.29.2') },
      ['failed br-netfilter bridge-netfilter-off'],
      { shape: { cni: 'calico' }, change: atVersion('v1.29.2') },
    ],
    ['no forwarding', NO_FORWARDING, ['failed forwarding ip-forward-disabled']],
    [
      'what k3s sets up itself',
      { ...SWAP, ...NO_FORWARDING, 'ps -eo args': 'COMMAND', [PROBE]: null },
      ['unknown api'],
      { newcomer: { method: 'k3s' } },
    ],
    [
      'a default route on another interface',
      {
        ...links(nic('eth0', '10.0.2.15'), nic('eth1', '192.168.56.40')),
        'ip route': 'default via 10.0.2.2 dev eth0',
      },
      ['warning interface flannel-wrong-interface'],
    ],
    ['no default route', { 'ip route': ROUTES.split('\n')[1] }, ['failed interface no-default-route']],
    ['a smaller MTU', links(nic('eth0', '192.168.56.40', 1400)), ['warning mtu mtu-too-large']],
    [
      'a network in the pod range',
      { 'ip route': `${ROUTES}\n10.244.8.0/22 dev tun0 scope link` },
      ['failed routes pod-cidr-overlaps-host-network'],
    ],
    [
      'a rule against the tunnel',
      {
        'iptables-save': '*filter\n:INPUT ACCEPT [0:0]\n-A INPUT -p udp -m udp --dport 8472 -j DROP\nCOMMIT',
      },
      ['failed firewall overlay-port-blocked'],
    ],
    ['a clock ahead', clock('12:20:00'), ['warning clock clock-skew']],
    ['a clock far behind', clock('09:00:00'), ['warning clock clock-skew']],
    ['a report of three minutes ago', clock('11:57:00'), []],
    ['a cloned machine-id', CLONE, ['warning identity duplicate-machine-id']],
    [
      'a cloud provider of its own',
      { 'cat /etc/default/kubelet': 'KUBELET_EXTRA_ARGS=--cloud-provider=external' },
      ['warning cloud-provider node-config-drift'],
    ],
    ['a kubelet.conf', { 'ls /etc/kubernetes': 'kubelet.conf\nmanifests' }, LEFTOVERS],
    ['a bootstrap-kubelet.conf', { 'ls /etc/kubernetes': 'bootstrap-kubelet.conf' }, LEFTOVERS],
    ['a CA on a worker', CA_ONLY, LEFTOVERS],
    ['a CA on a master', CA_ONLY, [], AS_MASTER],
    ["the kubelet's port", listening(10250), LEFTOVERS],
    ["a master's ports on a worker", listening(6443, 2379), []],
    ["etcd's port on a master", listening(2380), LEFTOVERS, AS_MASTER],
    ["etcd's data on a master", { 'ls /var/lib/etcd': 'member' }, LEFTOVERS, AS_MASTER],
    ["etcd's manifest", { 'ls /etc/kubernetes/manifests': 'etcd.yaml' }, LEFTOVERS, AS_MASTER],
    ["kube-vip's manifest", { 'ls /etc/kubernetes/manifests': 'kube-vip.yaml' }, [], AS_MASTER],
    [
      "a balancer on a master's API port",
      { 'ss -lntup': listening(6443)['ss -lntup'].replaceAll('daemon', 'haproxy') },
      ['failed leftovers load-balancer-port-conflict'],
      AS_MASTER,
    ],
    [
      'an old bridge',
      links(nic('eth0', '192.168.56.40'), nic('cni0', '10.244.1.1')),
      ['warning leftovers cni0-stale-address'],
    ],
    [
      'no firewall rules at all',
      { 'iptables-save': null, "iptables-nft-save -c | grep -vE 'KUBE-'": '' },
      [],
    ],
    ['a firewall that needs root', { 'iptables-save': 'plumbline: needs root' }, ['unknown firewall']],
    ['a filtered API port', probe('timed out'), BLOCKED],
    ['a closed API port', probe('Connection refused'), BLOCKED],
    ['no tool to try it with', { [PROBE]: 'plumbline: not installed' }, ['unknown api']],
    [
      'a proxy',
      { 'env | grep -i _proxy': 'HTTPS_PROXY=http://proxy.invalid:3128' },
      ['warning api proxy-intercepts-api-traffic'],
    ],
  ])('%s', (_, changes, expected, scene = {}) => {
    expect(unmetIn(readiness(reportOf(changes), scene))).toEqual(expected);
  });

  it.each([
    [
      'another host',
      reportOf({}, 'worker-1', '192.168.56.21'),
      'failed',
      /report of worker-1 at 192.168.56.21, not of new-1/,
    ],
    [
      'another address',
      reportOf({}, 'new-1', '192.168.56.41'),
      'failed',
      /does not have the address 192.168.56.40/,
    ],
    [
      "a clone that kept a node's name",
      reportOf({}, 'worker-1'),
      'warning',
      /calls itself worker-1, as another node does/,
    ],
    ['its long name', reportOf({}, 'NEW-1.example.org'), 'met', /has 192.168.56.40/],
    ['several hosts', reportOf(SWAP, 'other', '192.168.56.77') + reportOf(), 'met', /has 192.168.56.40/],
    ['no host at all', 'hello', 'failed', /Nothing in that text/],
  ])('says whose report it is: %s', (_, text, state, detail) => {
    const [report, ...others] = readiness(text).requirements;
    expect(report).toMatchObject({ state, detail: expect.stringMatching(detail) });
    expect(others.flatMap(({ findings }) => findings)).toEqual([]);
  });

  it('meets nothing that a paste does not show', () => {
    const { requirements, takenAt } = readiness(
      'root@new-1:~# sysctl net.ipv4.ip_forward\nnet.ipv4.ip_forward = 1',
      { more: [] },
    );
    expect(requirements.filter(({ state }) => state !== 'unknown').map(({ id }) => id)).toEqual([
      'forwarding',
    ]);
    expect(takenAt).toBeNull();
  });

  it('mends only the newcomer, and restarts no kubelet there', () => {
    const { requirements } = readiness(reportOf({ ...SWAP, ...CGROUPFS, ...CLONE }));
    const steps = requirements.flatMap(({ findings }) => findings.flatMap(({ fix }) => fix.steps));
    expect(new Set(steps.map(({ on }) => on))).toEqual(new Set(['new-1']));
    expect(steps.map(({ command }) => command).join('\n')).not.toContain('restart kubelet');
  });

  it("compares it with a peer's report, or else with a Node", () => {
    const report = reportOf({
      ...links(nic('eth0', '192.168.56.40', 1400)),
      ...kubelet('v1.34.1'),
      'containerd --version': 'containerd github.com/containerd/containerd 1.7.24~ds1 1.7.24~ds1-1',
    });
    const version = { setting: 'Kubelet: version', own: 'v1.34.1', peers: 'v1.34.3', differs: true };
    const withReport = readiness(report);
    expect(withReport.peer).toBe('worker-2');
    expect(withReport.compared.filter(({ differs }) => differs)).toEqual([
      { setting: 'Network: underlay MTU', own: '1400', peers: '1500', differs: true },
      version,
    ]);
    expect(readiness(report, { more: [] })).toMatchObject({
      peer: 'worker-1',
      compared: [{ setting: 'Runtime: version', differs: false }, version],
    });
  });
});
