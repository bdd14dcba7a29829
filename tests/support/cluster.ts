import { stringify } from 'yaml';
import { formatAddress, toRange } from '@/lib/net/range';
import { CNIS, podRangeFor } from './cnis';
import { addressOf, configMap, daemonSet, node, object, pod, staticPod, type KubeObject } from './objects';

export interface ClusterShape {
  cni?: keyof typeof CNIS;
  masters?: number;
  workers?: number;
  /** Pods on the pod network, on each worker. */
  pods?: number;
  dualStack?: boolean;
  zones?: string[];
  /** Replaces the names cp-1.. and worker-1..; masters come first. */
  nameOf?: (index: number, ip: string) => string;
  /** False leaves out the etcd static pods, as when etcd runs on hosts of its own. */
  stackedEtcd?: boolean;
}

export type TestCluster = ReturnType<typeof buildCluster>;

function addressIn(cidr: string, offset: number) {
  const { family, first } = toRange(cidr);
  return formatAddress(family, first + BigInt(offset));
}

function controlPlane(masters: KubeObject[], podSubnet: string, serviceSubnet: string, stackedEtcd: boolean) {
  const externalEtcd = [5, 6, 7].map((host) => `https://192.168.56.${host}:2379`);
  const config = {
    apiVersion: 'kubeadm.k8s.io/v1beta4',
    kind: 'ClusterConfiguration',
    kubernetesVersion: 'v1.34.3',
    controlPlaneEndpoint: '192.168.56.10:6443',
    networking: { podSubnet, serviceSubnet },
    etcd: stackedEtcd ? { local: { dataDir: '/var/lib/etcd' } } : { external: { endpoints: externalEtcd } },
  };
  const pods = masters.flatMap((master) => {
    const ip = addressOf(master);
    const etcd = staticPod('etcd', master, {
      name: master.metadata.name,
      'advertise-client-urls': `https://${ip}:2379`,
      'listen-client-urls': `https://127.0.0.1:2379,https://${ip}:2379`,
      'initial-advertise-peer-urls': `https://${ip}:2380`,
      'listen-peer-urls': `https://${ip}:2380`,
      'client-cert-auth': 'true',
      'peer-client-cert-auth': 'true',
      'cert-file': '/etc/kubernetes/pki/etcd/server.crt',
      'trusted-ca-file': '/etc/kubernetes/pki/etcd/ca.crt',
    });
    return [
      ...(stackedEtcd ? [etcd] : []),
      staticPod('kube-apiserver', master, {
        'advertise-address': ip,
        'service-cluster-ip-range': serviceSubnet,
        'etcd-servers': stackedEtcd ? 'https://127.0.0.1:2379' : externalEtcd.join(),
      }),
      staticPod('kube-controller-manager', master, {
        'allocate-node-cidrs': 'true',
        'cluster-cidr': podSubnet,
      }),
      staticPod('kube-scheduler', master, {}),
    ];
  });
  return [configMap('kube-system/kubeadm-config', { ClusterConfiguration: stringify(config) }), ...pods];
}

/** The objects of a healthy kubeadm cluster, for a test to break. Its addresses are data: nothing dials them. */
export function buildCluster(shape: ClusterShape = {}) {
  const {
    cni = 'flannel',
    masters = 3,
    workers = 5,
    pods = 2,
    dualStack = false,
    zones = [],
    stackedEtcd = true,
  } = shape;
  const podRange = podRangeFor(masters + workers);
  const nodes = Array.from({ length: masters + workers }, (_, index) => {
    const master = index < masters;
    const worker = index - masters;
    const ip = master
      ? `192.168.56.${11 + index}`
      : `192.168.${56 + Math.floor(worker / 200)}.${21 + (worker % 200)}`;
    const name = shape.nameOf?.(index, ip) ?? (master ? `cp-${index + 1}` : `worker-${worker + 1}`);
    const ipv6 = dualStack ? [`${addressIn(`fd00:10:244:${index.toString(16)}::/64`, 0)}/64`] : [];
    const podCidrs = [`${addressIn(podRange, index * 256)}/24`, ...ipv6];
    return node({ name, ip, podCidrs, master, zone: zones[index % zones.length] });
  });
  const network = CNIS[cni](nodes, dualStack);
  const workloads = nodes.slice(masters).flatMap(({ metadata: { name } }, worker) =>
    Array.from({ length: pods }, (_, n) => {
      const ips = network.rangesOf(masters + worker).map((cidr) => addressIn(cidr, 2 + n));
      return pod(`default/web-${worker + 1}-${n + 1}`, name, ips);
    }),
  );
  const podSubnet = dualStack ? `${podRange},fd00:10:244::/48` : podRange;
  const serviceSubnet = dualStack ? '10.96.0.0/12,fd00:10:96::/112' : '10.96.0.0/12';
  const objects = [
    object('v1', 'Namespace', 'kube-system', { metadata: { uid: '5b1f0c52-7a0e-4c59-9d55-0e6f3b1c2a77' } }),
    ...nodes,
    ...controlPlane(nodes.slice(0, masters), podSubnet, serviceSubnet, stackedEtcd),
    ...daemonSet(
      'kube-system/kube-proxy',
      { name: 'kube-proxy', image: 'lab.invalid/kube-proxy:v1.34.3' },
      nodes,
    ),
    ...network.objects,
    ...workloads,
  ];
  const all = (kind: string, prefix = '') =>
    objects.filter((o) => o.kind === kind && o.metadata.name.startsWith(prefix));
  const get = (kind: string, name: string) => {
    const found = objects.find((o) => o.kind === kind && o.metadata.name === name);
    if (!found) throw new Error(`no ${kind} ${name}`);
    return found;
  };
  return {
    objects,
    nodes,
    /** Objects of a kind whose names start with `prefix`. */
    all,
    get,
    node: (name: string) => get('Node', name),
    podsOn: (name: string, prefix = '') => all('Pod', prefix).filter(({ spec }) => spec.nodeName === name),
    remove: (...gone: KubeObject[]) => gone.forEach((item) => objects.splice(objects.indexOf(item), 1)),
    /** As `kubectl get -o json` prints it. */
    dump: () => JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }),
  };
}
