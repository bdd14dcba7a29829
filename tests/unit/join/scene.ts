import { CHECKS } from '@/lib/checks/catalogue';
import { runChecks } from '@/lib/analysis/run';
import type { Evidence, Observation } from '@/lib/evidence/evidence';
import type { JoinSetup, Newcomer } from '@/lib/join/types';
import { parseObjects } from '@/lib/parse/kubernetes/objects';
import { buildTopology } from '@/lib/topology/topology';
import { buildCluster, type ClusterShape, type TestCluster } from '@/tests/support/cluster';
import { NOW } from '@/tests/support/objects';

export const CA_HASH = `sha256:${'ab'.repeat(32)}`;
export const MASTER = { name: 'cp-4', address: '192.168.56.14', role: 'control-plane' } as const;
export const clusterInfo = (changes = {}) => ({
  clusterInfo: { endpoint: 'https://192.168.56.10:6443', caHashes: [CA_HASH], signedTokens: [], ...changes },
});

export interface Scene {
  newcomer?: Partial<Newcomer>;
  shape?: ClusterShape;
  change?: (cluster: TestCluster) => unknown;
  more?: Observation[];
  setup?: Partial<JoinSetup>;
}

/** The worker "new-1" is about to join the healthy test cluster, unless the scene says otherwise. */
export function sceneOf({ newcomer, shape, change, more = [], setup }: Scene = {}) {
  const built = buildCluster(shape);
  change?.(built);
  const origin = { source: 'kubernetes', locator: 'test', time: NOW };
  const { observations } = parseObjects(JSON.parse(JSON.stringify(built.objects)), { origin, whole: true });
  const cluster: Evidence = { sources: [], observations: [...observations, ...more] };
  const topology = buildTopology(cluster);
  const usual = {
    name: 'new-1',
    address: '192.168.56.40',
    role: 'worker',
    method: 'kubeadm',
    replaces: null,
  } as const;
  return {
    cluster,
    topology,
    findings: runChecks(CHECKS, topology).findings,
    newcomer: { ...usual, ...newcomer },
    setup: {
      ...clusterInfo(),
      missingBindings: [],
      kubelet: { cgroupDriver: 'systemd' },
      unread: [],
      ...setup,
    },
  };
}

export function editKubeadmConfig(cluster: TestCluster, from: RegExp, to: string) {
  const { data } = cluster.get('ConfigMap', 'kubeadm-config');
  data.ClusterConfiguration = data.ClusterConfiguration.replace(from, to);
}

export const atVersion = (version: string) => (cluster: TestCluster) => {
  for (const { status } of cluster.nodes) status.nodeInfo.kubeletVersion = version;
  for (const { spec } of cluster.all('Pod', 'kube-'))
    spec.containers[0].image = spec.containers[0].image.replace('v1.34.3', version);
};

export const deleteNode = (name: string) => (cluster: TestCluster) =>
  cluster.remove(cluster.node(name), ...cluster.podsOn(name));

export const nic = (name: string, ip: string, mtu = 1500) =>
  `${name.length + Number(name.at(-1))}: ${name}: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu ${mtu} qdisc fq_codel state UP group default
    link/ether 52:54:00:00:00:0${name.at(-1)} brd ff:ff:ff:ff:ff:ff
    inet ${ip}/24 scope global ${name}`;

const LOOPBACK = `1: lo: <LOOPBACK,UP,LOWER_UP> mtu 65536 qdisc noqueue state UNKNOWN group default
    inet 127.0.0.1/8 scope host lo`;
export const links = (...nics: string[]) => ({ 'ip -d addr': [LOOPBACK, ...nics].join('\n') });

export const listening = (...ports: number[]) => ({
  'ss -lntup': [
    'Netid State  Recv-Q Send-Q Local Address:Port Peer Address:Port Process',
    ...[22, ...ports].map(
      (port) => `tcp   LISTEN 0      128    0.0.0.0:${port} 0.0.0.0:* users:(("daemon",pid=7,fd=3))`,
    ),
  ].join('\n'),
});

export const ROUTES = 'default via 192.168.56.1 dev eth0\n192.168.56.0/24 dev eth0 proto kernel scope link';
export const PROBE = 'connect 192.168.56.10 6443';

/** The collector's report of a prepared, bare host. A null leaves a command out. */
export function reportOf(changes: Record<string, string | null> = {}, host = 'new-1', ip = '192.168.56.40') {
  const entries: Record<string, string | null> = {
    hostname: host,
    'ps -eo args': 'COMMAND\n/usr/bin/containerd',
    'date -u +%Y-%m-%dT%H:%M:%SZ': NOW,
    'cat /etc/machine-id': Buffer.from(host).toString('hex').padEnd(32, 'f').slice(0, 32),
    'cat /proc/swaps': 'Filename\tType\tSize\tUsed\tPriority',
    'sysctl net.ipv4.ip_forward': 'net.ipv4.ip_forward = 1',
    'sysctl net.bridge.bridge-nf-call-iptables': 'net.bridge.bridge-nf-call-iptables = 1',
    'kubelet --version': 'Kubernetes v1.34.3',
    'containerd --version': 'containerd github.com/containerd/containerd v1.7.24 88bf19b',
    'cat /etc/containerd/config.toml':
      '[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]\n  SystemdCgroup = true',
    'df -Pk /':
      'Filesystem 1024-blocks Used Available Capacity Mounted on\n/dev/vda1 40000000 4000000 36000000 10% /',
    ...links(nic('eth0', ip)),
    'ip route': ROUTES,
    ...listening(),
    'iptables-save': '*filter\n:INPUT ACCEPT [0:0]\n:FORWARD ACCEPT [0:0]\n:OUTPUT ACCEPT [0:0]\nCOMMIT',
    'ls /etc/kubernetes': 'manifests',
    'ls /etc/kubernetes/manifests': '',
    'systemctl is-active kubelet': 'activating',
    'systemctl is-enabled kubelet': 'enabled',
    [PROBE]: 'Connection to 192.168.56.10 6443 port [tcp/*] succeeded!',
    ...changes,
  };
  return [
    `==== plumbline host report 1 host=${host} time=${NOW} ====`,
    ...Object.entries(entries).flatMap(([command, output]) =>
      output === null ? [] : `plumbline$ ${command}\n${output}`.trim(),
    ),
    '==== end of plumbline host report ====\n',
  ].join('\n');
}

/** The requirements that are not met, as "state id checks". */
export const unmetIn = ({ requirements }) =>
  requirements
    .filter(({ state }) => state !== 'met')
    .map(({ id, state, findings }) => [state, id, ...findings.map(({ check }) => check)].join(' '));
