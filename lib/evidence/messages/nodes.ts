import type { Message } from './message';

export const NODE_MESSAGES = [
  {
    type: 'cloud-metadata-failed',
    clues: ['169.254.169.254', 'metadata.google.internal'],
    pattern:
      /(169\.254\.169\.254|metadata\.google\.internal).{0,300}(?:i\/o timeout|timed out|deadline exceeded|Timeout exceeded|no route to host|connection refused|network is unreachable|no such host)/,
  },
  { type: 'config-drive-missing', clues: ['nable to run blkid', 'by-label/config-2: no such file'] },

  {
    type: 'kubelet-not-configured',
    clues: ['/var/lib/kubelet/config.yaml', 'unable to load client CA file'],
    pattern: /(?:config\.yaml|ca\.crt): no such file or directory/,
  },
  {
    type: 'kubelet-exited',
    clues: [
      'ailed to run Kubelet',
      'ailed to run kubelet',
      'failed to parse kubelet flag',
      'Failed to start ContainerManager',
      'failed to create kubelet',
      'failed to validate kubelet',
      'ailed to load kubelet config',
      'ailed to load Kubelet config',
    ],
  },
  { type: 'kubelet-exited', clues: ['"command failed"', 'unknown flag: --'], program: 'kubelet' },
  { type: 'kubelet-exited', clues: ['level=fatal'], program: 'k3s' },
  { type: 'kubelet-exited', clues: ['level=fatal'], program: 'rke2' },
  // systemd says "Started kubelet: …" or "Started kubelet.service" at every attempt; the kubelet only once it is up.
  {
    type: 'kubelet-started',
    clues: ['Started kubelet', 'Successfully registered node', 'was previously registered'],
    pattern: /Started kubelet(?:"|$| v\d)|registered/,
  },
  // Only a kubelet that is up has pods to work on.
  { type: 'kubelet-started', clues: ['operationExecutor.', 'SyncLoop ', 'Observed pod startup duration'] },
  {
    type: 'unit-failed',
    clues: [
      '.service: Failed with result',
      '.service entered failed state',
      'ain process exited, code=exited',
    ],
    pattern: /(?:^|\s)(kubelet|k3s|k3s-agent|rke2-server|rke2-agent|flanneld|etcd)\.service(?!.*status=0\/)/,
  },
] as const satisfies readonly Message[];
