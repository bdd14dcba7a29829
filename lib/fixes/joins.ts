import type { FixStep } from '@/lib/knowledge/fix';

export const HOST_IS_LISTED: FixStep = { text: 'The host is listed.', command: 'kubectl get nodes' };

/** For a join that failed in discovery, before it wrote anything. */
export const runPrintedCommand = (on: string): FixStep => ({
  text: 'Run that command with sudo. The failed try changed nothing, so no reset is needed.',
  on,
});
