import type { EventType } from '@/lib/evidence/facts';

export interface Message {
  type: EventType;
  /** Text that every such line holds. Few lines do, so the patterns run on few. */
  clues: string[];
  /** Its first group that matches is the event's subject. */
  pattern?: RegExp;
  /** For a wording that several programs share. */
  program?: string;
}

/** Programs' own words, old and new. A line gives one event for each type that it matches. */
export const MESSAGES: Message[] = [
  {
    type: 'cloud-metadata-failed',
    clues: ['169.254.169.254', 'metadata.google.internal'],
    pattern:
      /(169\.254\.169\.254|metadata\.google\.internal).{0,300}(?:i\/o timeout|timed out|deadline exceeded|Timeout exceeded|no route to host|connection refused|network is unreachable|no such host)/,
  },
  { type: 'config-drive-missing', clues: ['nable to run blkid', 'by-label/config-2: no such file'] },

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
];

const escaped = (text: string) => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
const ANY_CLUE = new RegExp(MESSAGES.flatMap(({ clues }) => clues.map(escaped)).join('|'));
/** A message's point comes early; this also bounds the patterns' work. */
const LONGEST_READ = 2000;

export function eventsIn(
  message: string,
  program: string | undefined,
): { type: EventType; subject?: string }[] {
  if (!ANY_CLUE.test(message)) return [];
  const text = message.slice(0, LONGEST_READ);
  const events = MESSAGES.flatMap(({ type, clues, pattern, program: only }) => {
    if ((only && only !== program) || !clues.some((clue) => text.includes(clue))) return [];
    const match = pattern ? pattern.exec(text) : [];
    return match ? { type, subject: match.slice(1).find(Boolean) } : [];
  });
  return events.filter(({ type }, index) => events.findIndex((first) => first.type === type) === index);
}
