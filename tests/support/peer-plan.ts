import { planPeers } from '@/lib/collector/peer-plan';
import type { Evidence } from '@/lib/evidence/evidence';
import type { TestCluster } from './cluster';
import { NOW } from './objects';
import { evidenceOf } from './paste';

/** As though the API had given these objects. */
export function liveEvidence(cluster: TestCluster): Evidence {
  const { sources, observations } = evidenceOf(cluster.dump(), 'kubernetes');
  return { sources: sources.map((source) => ({ ...source, kind: 'kubernetes' })), observations };
}

export const planFor = (cluster: TestCluster) => planPeers(liveEvidence(cluster), new Date(NOW));
