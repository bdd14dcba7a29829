import { Ban, CircleCheck, Clock, PencilLine } from 'lucide-react';
import type { Look } from './state-row';
import type { JoinMethod, JoinSummary, Newcomer } from '@/lib/join/types';

export const ROLE_WORDS: Record<Newcomer['role'], string> = {
  worker: 'Worker',
  'control-plane': 'Control plane',
};

export const METHOD_WORDS: Record<JoinMethod, string> = {
  kubeadm: 'kubeadm',
  kubespray: 'Kubespray',
  k3s: 'k3s',
  rke2: 'RKE2',
};

export const JOIN_STATES: Record<JoinSummary['state'], Look> = {
  draft: { Icon: PencilLine, word: 'Preparing', text: 'text-muted' },
  joining: { Icon: Clock, word: 'Joining', text: 'text-accent' },
  joined: { Icon: CircleCheck, word: 'Joined', text: 'text-ok' },
  cancelled: { Icon: Ban, word: 'Cancelled', text: 'text-muted' },
};

export const describeNewcomer = ({ role, address, method, replaces }: Newcomer): string =>
  [ROLE_WORDS[role], address, METHOD_WORDS[method], replaces && `replaces ${replaces}`]
    .filter(Boolean)
    .join(' · ');
