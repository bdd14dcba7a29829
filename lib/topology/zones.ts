import type { NodeFact } from '@/lib/evidence/facts';

export const zoneOf = (node: NodeFact | undefined): string | undefined =>
  node?.labels?.['topology.kubernetes.io/zone'] ?? node?.labels?.['failure-domain.beta.kubernetes.io/zone'];
