const TITLES: Record<string, string> = {
  calico: 'Calico',
  canal: 'Canal',
  cilium: 'Cilium',
  weave: 'Weave Net',
  antrea: 'Antrea',
  'aws-vpc': 'AWS VPC CNI',
  azure: 'Azure CNI',
  'kube-ovn': 'Kube-OVN',
  'ovn-kubernetes': 'OVN-Kubernetes',
  'cloud-routes': 'cloud routes',
  unknown: 'unknown CNI',
};

/** A CNI's name as its makers write it. */
export const cniTitle = (cni: string): string => TITLES[cni] ?? cni;
