import type { LinkEvidence } from '@/lib/topology/links/link-evidence';
import type { Topology } from '@/lib/topology/topology';

export const describeLinks = (_topology: Topology): LinkEvidence | undefined => undefined;
