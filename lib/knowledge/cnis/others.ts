/** Those that are known by little more than their names. */
import { calico } from './calico';
import { flannel } from './flannel';
import type { CniProfile } from './profile';

export const OTHERS: CniProfile[] = [
  {
    id: 'kindnet',
    title: 'kindnet',
    nodesAreContainers: true,
    agents: /kindnet(?:-cni)?/,
    variables: ['POD_SUBNET'],
    settings: (_, { POD_SUBNET }) => ({
      podRange: POD_SUBNET ? { cidr: POD_SUBNET, definedBy: 'kindnet POD_SUBNET' } : undefined,
    }),
    banner: /\] noMask IPv4 subnets: \[([\d./]{9,18})/,
    named: /kindnet/,
    ipam: 'podCIDR',
    backends: [{ name: 'direct', overhead: 0 }],
    usualBackend: 'direct',
    hasOneBackend: true,
  },
  {
    id: 'antrea',
    title: 'Antrea',
    agents: /antrea-agent/,
    named: /antrea/,
    ipam: 'podCIDR',
    devices: ['antrea*'],
    marks: /^antrea-gw0$/,
    backends: [{ name: 'geneve', udpPort: 6081, overhead: 50, ovsPort: 'genev_sys_6081' }],
    usualBackend: 'geneve',
  },
  { id: 'kube-ovn', title: 'Kube-OVN', agents: /kube-ovn-cni/, named: /kube-ovn/, devices: ['ovn*'] },
  {
    id: 'ovn-kubernetes',
    title: 'OVN-Kubernetes',
    agents: /ovnkube-node/,
    daemonSet: 'ovnkube-node',
    conditionMessage: 'ovn-kube cleared',
    rangeAnnotations: ['k8s.ovn.org/node-subnets'],
    devices: ['ovn*'],
    marks: /^ovn-k8s-mp0$/,
    backends: [{ name: 'geneve', udpPort: 6081, overhead: 100, headroom: 58, ovsPort: 'genev_sys_6081' }],
    usualBackend: 'geneve',
    hasOneBackend: true,
  },
  {
    id: 'openshift-sdn',
    title: 'OpenShift SDN',
    agents: /sdn/,
    daemonSet: 'sdn',
    conditionMessage: 'openshift-sdn cleared',
    backends: [{ name: 'vxlan', udpPort: 4789, overhead: 50, ovsPort: 'vxlan_sys_4789' }],
    usualBackend: 'vxlan',
    hasOneBackend: true,
  },
  { id: 'aws-vpc', title: 'AWS VPC CNI', agents: /aws-node/, named: /(^|-)aws[.-]/, ipam: 'cloud' },
  { id: 'azure', title: 'Azure CNI', agents: /azure-cns/, ipam: 'cloud' },
  {
    id: 'cloud-routes',
    title: 'cloud routes',
    conditionReasons: ['RouteCreated', 'NoRouteCreated'],
    ipam: 'podCIDR',
    devices: ['cbr*'],
    bridge: 'cbr0',
  },
];

/** Its fixes are those of the likeliest CNI to have the fault, and name it. */
export const UNKNOWN_CNI: CniProfile = {
  id: 'unknown',
  title: 'unknown CNI',
  fixes: { setMtu: flannel.fixes.setMtu, avoidIpip: calico.fixes.avoidIpip },
};
