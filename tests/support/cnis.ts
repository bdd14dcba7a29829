import { addressOf, configMap, daemonSet, FLANNEL, object, type KubeObject } from './objects';

/** Each installs a CNI on the nodes: it gives its objects, and the ranges that each node's pods use. */
type Cni = (
  nodes: KubeObject[],
  dualStack: boolean,
) => { objects: KubeObject[]; rangesOf: (index: number) => string[] };

const hex = (value: number) => value.toString(16).padStart(2, '0');
const podCidrsOf = (nodes: KubeObject[]) => (index: number) => nodes[index].spec.podCIDRs;

export const vtepMac = (index: number) => `6e:21:b4:07:${hex(index >> 8)}:${hex(index & 255)}`;

export function annotateFlannel(node: KubeObject, index: number) {
  Object.assign(node.metadata.annotations, {
    [`${FLANNEL}kube-subnet-manager`]: 'true',
    [`${FLANNEL}backend-type`]: 'vxlan',
    [`${FLANNEL}backend-data`]: JSON.stringify({ VNI: 1, VtepMAC: vtepMac(index) }),
    [`${FLANNEL}public-ip`]: addressOf(node),
  });
}

export const podRangeFor = (nodeCount: number) => (nodeCount > 200 ? '10.128.0.0/11' : '10.244.0.0/16');

const FLANNEL_CONTAINER = {
  name: 'kube-flannel',
  image: 'lab.invalid/flannel-io/flannel:v0.27.4',
  command: ['/opt/bin/flanneld'],
  args: ['--ip-masq', '--kube-subnet-mgr'],
};

const flannel: Cni = (nodes, dualStack) => {
  nodes.forEach(annotateFlannel);
  const ipv6 = dualStack && { EnableIPv6: true, IPv6Network: 'fd00:10:244::/48' };
  const config = { Network: podRangeFor(nodes.length), ...ipv6, Backend: { Type: 'vxlan' } };
  return {
    rangesOf: podCidrsOf(nodes),
    objects: [
      object('v1', 'Namespace', 'kube-flannel'),
      configMap('kube-flannel/kube-flannel-cfg', { 'net-conf.json': JSON.stringify(config, null, 2) }),
      ...daemonSet(
        'kube-flannel/kube-flannel-ds',
        structuredClone(FLANNEL_CONTAINER),
        nodes,
        'kube-flannel-cfg',
      ),
    ],
  };
};

const calico: Cni = (nodes) => {
  const api = 'crd.projectcalico.org/v1';
  // Blocks lie scattered over the pool, far from the nodes' podCIDRs.
  const blockOf = (index: number) => {
    const slot = (index * 389 + 77) % 1024;
    return `172.20.${slot >> 2}.${(slot & 3) * 64}/26`;
  };
  const blocks = nodes.flatMap((node, index) => {
    const { name, annotations } = node.metadata;
    const cidr = blockOf(index);
    const id = cidr.replace(/[./]/g, '-');
    annotations['projectcalico.org/IPv4Address'] = `${addressOf(node)}/24`;
    annotations['projectcalico.org/IPv4IPIPTunnelAddr'] = cidr.split('/')[0];
    const allocations = [0, ...Array(63).fill(null)];
    const attributes = [
      { handle_id: `ipip-tunnel-addr-${name}`, secondary: { node: name, type: 'ipipTunnelAddress' } },
    ];
    return [
      object(api, 'BlockAffinity', `${name}-${id}`, {
        spec: { cidr, node: name, state: 'confirmed', deleted: 'false' },
      }),
      object(api, 'IPAMBlock', id, {
        spec: { cidr, affinity: `host:${name}`, allocations, attributes, deleted: false },
      }),
    ];
  });
  const network = { name: 'k8s-pod-network', plugins: [{ type: 'calico', ipam: { type: 'calico-ipam' } }] };
  return {
    rangesOf: (index) => [blockOf(index)],
    objects: [
      configMap('kube-system/calico-config', {
        calico_backend: 'bird',
        veth_mtu: '0',
        cni_network_config: JSON.stringify(network),
      }),
      object(api, 'IPPool', 'default-ipv4-ippool', {
        spec: {
          cidr: '172.20.0.0/16',
          blockSize: 26,
          ipipMode: 'Always',
          vxlanMode: 'Never',
          natOutgoing: true,
          nodeSelector: 'all()',
        },
      }),
      ...blocks,
      ...daemonSet(
        'kube-system/calico-node',
        { name: 'calico-node', image: 'lab.invalid/calico/node:v3.30.3' },
        nodes,
      ),
    ],
  };
};

const cilium: Cni = (nodes) => {
  const rangesOf = (index: number) => [`10.${32 + (index >> 8)}.${index & 255}.0/24`];
  const ciliumNodes = nodes.map((node, index) => {
    const addresses = [
      { type: 'InternalIP', ip: addressOf(node) },
      { type: 'CiliumInternalIP', ip: rangesOf(index)[0].replace('.0/24', '.200') },
    ];
    return object('cilium.io/v2', 'CiliumNode', node.metadata.name, {
      spec: { addresses, ipam: { podCIDRs: rangesOf(index) } },
    });
  });
  return {
    rangesOf,
    objects: [
      configMap('kube-system/cilium-config', {
        ipam: 'cluster-pool',
        'cluster-pool-ipv4-cidr': '10.32.0.0/11',
        'cluster-pool-ipv4-mask-size': '24',
        'enable-ipv4': 'true',
        'enable-ipv6': 'false',
        'routing-mode': 'tunnel',
        'tunnel-protocol': 'vxlan',
      }),
      ...ciliumNodes,
      ...daemonSet(
        'kube-system/cilium',
        { name: 'cilium-agent', image: 'lab.invalid/cilium/cilium:v1.18.2' },
        nodes,
      ),
    ],
  };
};

const none: Cni = (nodes) => ({ objects: [], rangesOf: podCidrsOf(nodes) });

export const CNIS = { flannel, calico, cilium, none };
