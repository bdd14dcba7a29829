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
    named: /kindnet/,
    ipam: 'podCIDR',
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
  { id: 'ovn-kubernetes', title: 'OVN-Kubernetes', agents: /ovnkube-node/, devices: ['ovn*'] },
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
