/** What a host's own evidence shows of its part in the cluster, whatever the host is called. */
import type { EventType } from '@/lib/evidence/facts';
import type { HostFacts } from '@/lib/evidence/host-facts';
import { eventsOn, serviceOn } from './host';
import { standing } from './standing';

/** What is said on a host that is not let in, besides the messages of `kubeadm join`. */
const KEPT_OUT = new Set<EventType>([
  'etcd-member-blocks-join',
  'kubeadm-cluster-too-old',
  'kubeadm-file-in-the-way',
  'kubeadm-kubelet-silent',
  'kubeadm-node-exists',
  'kubeadm-port-in-use',
  'kubelet-bootstrap-missing',
  'kubelet-not-configured',
  'kubelet-trusts-other-ca',
  'node-name-refused',
  'node-registering',
  'rancher-cacerts-denied',
  'rancher-cacerts-failed',
  'rancher-config-mismatch',
  'rancher-flag-mismatched',
  'rancher-password-refused',
]);

export const ranJoin = (facts: HostFacts): boolean =>
  facts.on('kubeadmRun').some(({ verb }) => verb === 'join') ||
  facts.on('event').some(({ type }) => type.startsWith('join-'));

/** It has asked to be let in, and nothing shows that it was. */
export const triesToJoin = (facts: HostFacts): boolean =>
  (ranJoin(facts) || facts.on('event').some(({ type }) => KEPT_OUT.has(type))) &&
  eventsOn(facts, 'join-completed', 'node-registered').length === 0;

/** No Ready Node has such a kubelet. */
export function isKubeletDown(facts: HostFacts): boolean {
  const state = serviceOn(facts, 'kubelet')?.state;
  if (state) return state === 'failed' || state === 'restarting';
  return (
    standing(facts, ['kubelet-exited', 'kubelet-gave-reason'], 'kubelet-started', 'node-registered') !==
    undefined
  );
}

export const runsEtcd = (facts: HostFacts): boolean =>
  facts.on('setting').some(({ area }) => area === 'etcd') ||
  facts.on('logTail').some(({ program }) => program === 'etcd') ||
  eventsOn(facts, 'etcd-own-id', 'etcd-election', 'etcd-serving').length > 0;

/** It is set up as a balancer or an etcd member, and neither need be a Node. */
export const hasOtherJob = (facts: HostFacts): boolean =>
  facts.on('balancer').length > 0 ||
  facts.on('setting').some(({ area, name }) => area === 'etcd' && name === 'name');
