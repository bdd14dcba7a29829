import type { Message } from './message';

export const JOINING_MESSAGES = [
  {
    type: 'join-token-unsigned',
    clues: ['JWS sign', 'is invalid for this cluster'],
    pattern: /token id \\{0,3}"([a-z\d]{6})\\{0,3}"/i,
  },
  {
    type: 'join-retried',
    clues: [
      'can only promote a learner member',
      'Failed to request cluster',
      'rpc not supported for learner',
    ],
    pattern: /(learner)|(cluster.info)/,
  },
  { type: 'join-completed', clues: ['This node has joined the cluster', 'Node join complete'] },
  {
    type: 'kubeadm-key-unknown',
    clues: ['unknown field'],
    pattern: /kubeadm\.k8s\.io.{0,300}unknown field \\?"([\w.-]{1,100})/,
  },
] as const satisfies readonly Message[];
