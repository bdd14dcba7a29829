import type { FixStep } from '@/lib/knowledge/fix';

export const PRINT_JOIN_COMMAND: FixStep = {
  text: 'On a master, make a new token and print its join command.',
  command: 'sudo kubeadm token create --print-join-command',
};

export const HOST_IS_LISTED: FixStep = { text: 'The host is listed.', command: 'kubectl get nodes' };

/** For a join that failed in discovery, before it wrote anything. */
export const runPrintedCommand = (on: string): FixStep => ({
  text: 'Run that command with sudo. The failed try changed nothing, so no reset is needed.',
  on,
});
