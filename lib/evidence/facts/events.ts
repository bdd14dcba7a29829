/** What a program's own message can tell. lib/parse/logs/messages.ts has the wordings of each. */
export type EventType =
  | 'cloud-metadata-failed'
  | 'config-drive-missing'
  | 'flannel-uses-kubernetes'
  | 'flannel-uses-etcd'
  | 'flannel-etcd-unreachable'
  | 'flannel-started'
  | 'subnet-env-missing'
  | 'join-token-unsigned'
  | 'join-retried'
  | 'join-completed'
  | 'kubeadm-key-unknown'
  | 'kubelet-exited'
  | 'kubelet-not-configured'
  | 'kubelet-started'
  | 'unit-failed';

/** One kind of message on one host, however often it was repeated. Its line is the last that said it. */
export interface EventFact {
  type: EventType;
  /** What the message is about: a token's id, an address, a unit, a key. */
  subject?: string;
  /** The line, masked and shortened. */
  text: string;
  count: number;
}

/** The end of a control-plane program's own log, masked and shortened. */
export interface LogTailFact {
  program: string;
  lines: string[];
}
