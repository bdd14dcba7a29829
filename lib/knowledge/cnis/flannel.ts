import { sh } from '@/lib/util/shell';
import { KERNEL_VXLAN_PORT, type CniProfile } from './profile';

const VXLAN = { name: 'vxlan', overhead: 50 };

export const flannel = {
  id: 'flannel',
  title: 'flannel',
  agents: /(?:kube-|rke2-)?flannel(?:-ds)?(?:-(?:amd64|arm64|arm|ppc64le|s390x|windows[\w-]{0,40}))?/,
  daemonSet: 'kube-flannel-ds',
  hostUnit: 'flanneld',
  flags: {
    values: [
      'iface',
      'iface-regex',
      'iface-can-reach',
      'public-ip',
      'public-ipv6',
      'etcd-prefix',
      'etcd-endpoints',
      'kube-annotation-prefix',
    ],
    booleans: ['kube-subnet-mgr'],
  },
  conditionReasons: ['FlannelIsUp'],
  named: /flannel/,
  plugin: 'flannel',
  delegates: ['bridge', 'host-local'],
  configMaps: [
    ['kube-flannel', 'kube-flannel-cfg'],
    ['kube-system', 'kube-flannel-cfg'],
  ],
  // Its config may be in a ConfigMap of any name. Canal's pods also mount one with only the API server's address.
  mountedConfig: { by: /flannel|canal/, name: /^(?!kubernetes-services-endpoint$)/ },
  annotatesNodes: true,
  interfaceFlag: 'iface',
  devices: ['flannel*', 'cni*'],
  marks: /^flannel/,
  bridge: 'cni0',
  backends: [
    {
      ...VXLAN,
      vni: 1,
      udpPort: KERNEL_VXLAN_PORT,
      device: 'flannel.1',
      devices: /^flannel(-v6)?\.(?!4096$)\d+$/,
    },
    // What Windows needs, and so what RKE2's chart sets.
    { ...VXLAN, vni: 4096, udpPort: 4789, device: 'flannel.4096', devices: /^flannel(-v6)?\.4096$/ },
    { name: 'host-gw', overhead: 0 },
    {
      name: 'wireguard',
      udpPort: 51820,
      overhead: 80,
      headroom: 60,
      device: 'flannel-wg',
      devices: /^flannel-wg(-v6)?$/,
    },
    { name: 'ipip', overhead: 20, device: 'flannel.ipip' },
    { name: 'udp', udpPort: 8285, overhead: 28, device: 'flannel0' },
    { name: 'ipsec', overhead: 77, transport: 'ESP, UDP 500 and 4500' },
  ],
  usualBackend: 'vxlan',
  vtep: { atRangeStart: true },
  fixes: {
    setMtu: (_, room, overhead) => ({
      text: `Give pods an MTU of ${room}, on all nodes. flannel derives it from its interface when it starts, or from "MTU": ${room + overhead} under Backend in net-conf.json (0.21.3 and later). Remove any larger "mtu" from the CNI config, and, one node at a time, delete flannel's device and cni0, which keep the old value.`,
    }),
    tunnelEverywhere: 'set the backend to vxlan in net-conf.json, without DirectRouting, and restart flannel',
    tunnelAcrossSubnets: ({ configMap }) => ({
      text: 'Set flannel\'s Backend to {"Type": "vxlan", "DirectRouting": true}, which tunnels only between subnets. Let UDP 8472 through.',
      command: configMap && sh`kubectl -n ${configMap.namespace} edit configmap ${configMap.name}`,
    }),
    pluginCaveat: 'A manifest without the install-cni-plugin container does not: apply a current one.',
  },
} satisfies CniProfile;
