import type { Message } from './message';

export const FLANNEL_MESSAGES = [
  { type: 'flannel-uses-kubernetes', clues: ['Kubernetes Subnet Manager', 'Starting kube subnet manager'] },
  { type: 'flannel-uses-etcd', clues: ['Etcd Local Manager'] },
  {
    type: 'flannel-etcd-unreachable',
    clues: [
      'failed to retrieve network config',
      'Failed to retrieve network config',
      "Couldn't fetch network config",
    ],
    pattern: /dial tcp (\S{1,80}?): |etcd cluster is unavailable(?!.*dial tcp)|deadline exceeded/,
  },
  { type: 'flannel-started', clues: ['Wrote subnet file to', 'Wrote flannel subnet file to'] },
  {
    type: 'subnet-env-missing',
    clues: ['/run/flannel/subnet.env'],
    pattern:
      /open \/run\/flannel\/subnet\.env: no such file|Timeout when waiting for file \/run\/flannel\/subnet\.env/,
  },
] as const satisfies readonly Message[];
