import type { CniProfile } from './profile';

export const kubeRouter: CniProfile = {
  id: 'kube-router',
  title: 'kube-router',
  agents: /kube-router/,
  flags: { booleans: ['run-router', 'enable-cni'] },
  settings: (flags) => ({ onlyPolicy: flags['run-router'] === 'false' }),
  named: /kube-?router/,
  ipam: 'podCIDR',
  nodeRanges: 'kubeRouterCidrs',
  devices: ['kube-bridge'],
  marks: /^kube-bridge$/,
  bridge: 'kube-bridge',
  backends: [{ name: 'ipip', overhead: 20, headroom: 0, devices: /^tun-[\da-f]+$/ }],
  bgp: { always: true, showSessions: () => ({}) },
  fixes: { tunnelEverywhere: 'run kube-router with --overlay-type=full' },
};
