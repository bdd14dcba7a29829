/** Builds the outputs that the overlay's and flannel's checks read. */
import { alarms } from '@/tests/support/diagnose';
import { diagnosePaste } from '@/tests/support/paste';

export const run = (host: string, command: string, ...output: string[]) =>
  [`root@${host}:~# ${command}`, ...output, ''].join('\n');

export const link = (name: string, mtu = 1500, { flags = 'UP,LOWER_UP', more = '' } = {}) =>
  `4: ${name}: <BROADCAST,MULTICAST,${flags}> mtu ${mtu} qdisc noqueue ${more} state UNKNOWN`;

export const inet = (address: string, device: string) => `    inet ${address} scope global ${device}`;

export const ether = (mac: string) => `    link/ether ${mac} brd ff:ff:ff:ff:ff:ff`;

export const flannelLog = (host: string, ...messages: string[]) =>
  run(
    host,
    'journalctl -u flanneld -o cat',
    ...messages.map((text) => `E0301 10:00:00.000001       1 main.go:1] ${text}`),
  );

export const annotations = (node: string, values: Record<string, string>, podCidr?: string) =>
  run(
    'admin',
    `kubectl get node ${node} -o yaml | grep -E 'flannel|podCIDR:'`,
    ...Object.entries({ 'kube-subnet-manager': '"true"', ...values }).map(
      ([key, value]) => `    flannel.alpha.coreos.com/${key}: ${value}`,
    ),
    ...(podCidr ? [`  podCIDR: ${podCidr}`] : []),
  );

export const subnetEnv = (host: string, subnet: string, mtu = 1450) =>
  run(
    host,
    'cat /run/flannel/subnet.env',
    'FLANNEL_NETWORK=10.244.0.0/16',
    `FLANNEL_SUBNET=${subnet}`,
    `FLANNEL_MTU=${mtu}`,
  );

export const alarmsIn = (parts: string[]) => alarms(diagnosePaste(parts.join('')));
