import { calico } from './calico';
import { flannel } from './flannel';
import type { CniProfile } from './profile';

/** flannel carries the packets. Calico connects the pods, and enforces policy. */
export const canal: CniProfile = {
  id: 'canal',
  title: 'Canal',
  parts: [flannel.id, calico.id],
  agents: /(?:rke2-)?canal(?:-node)?/,
  named: /canal/,
  plugin: calico.plugin,
  configMaps: [
    ['kube-system', 'canal-config'],
    ['kube-system', 'rke2-canal-config'],
  ],
  annotatesNodes: true,
  podLinks: calico.podLinks,
  mtuFrom: ['subnetEnv', 'calicoSettings'],
  backends: flannel.backends,
  usualBackend: flannel.usualBackend,
  vtep: flannel.vtep,
  fixes: {
    setMtu: calico.fixes.setMtu,
    tunnelEverywhere: flannel.fixes.tunnelEverywhere,
    tunnelAcrossSubnets: flannel.fixes.tunnelAcrossSubnets,
    setIptablesBackend: calico.fixes.setIptablesBackend,
  },
};
