import type { Finding } from '@/lib/checks/finding';
import type { Evidence } from '@/lib/evidence/evidence';
import type { JoinSetup } from '@/lib/join/types';
import type { ClusterMonitor, Monitors } from '@/lib/server/cluster-monitor';
import type { Refused } from '@/lib/server/errors';
import { readJoinSetup } from '@/lib/sources/kubernetes/join';
import type { JoinRecord } from '@/lib/store/join-store';
import { buildTopology, type Topology } from '@/lib/topology/topology';

/** All that is known of a cluster when a join is judged. */
export interface ClusterState {
  evidence: Evidence;
  topology: Topology;
  findings: Finding[];
  setup: JoinSetup;
  snapshotId: string | null;
}

/** A page asks every second, and these change only with the cluster's evidence. */
const topologies = new WeakMap<Evidence, Topology>();
const setups = new WeakMap<Evidence, Promise<JoinSetup>>();

function kept<T>(cache: WeakMap<Evidence, T>, evidence: Evidence, make: (evidence: Evidence) => T): T {
  const value = cache.get(evidence) ?? make(evidence);
  cache.set(evidence, value);
  return value;
}

export const topologyOf = async (monitor: ClusterMonitor): Promise<Topology> =>
  kept(topologies, (await monitor.judged()).evidence, buildTopology);

export async function stateOf(monitor: ClusterMonitor): Promise<ClusterState> {
  const { evidence, report } = await monitor.judged();
  return {
    evidence,
    topology: kept(topologies, evidence, buildTopology),
    findings: report.findings,
    setup: await kept(setups, evidence, () => readJoinSetup(monitor.target)),
    snapshotId: report.snapshot?.id ?? null,
  };
}

export async function freshStateOf(monitor: ClusterMonitor): Promise<ClusterState> {
  await monitor.refresh();
  return stateOf(monitor);
}

export async function beganOn(monitor: ClusterMonitor, { identity }: JoinRecord): Promise<boolean> {
  const { uid } = await monitor.identity();
  return uid && identity.uid ? uid === identity.uid : (await monitor.addresses()).includes(identity.address);
}

/** The cluster that a join began on, whatever it is called now. */
export async function monitorOf(monitors: Monitors, record: JoinRecord): Promise<ClusterMonitor | null> {
  for (const monitor of new Set([monitors.get(record.cluster), ...monitors.values()])) {
    if (monitor && (await beganOn(monitor, record))) return monitor;
  }
  return null;
}

export const clusterGone = ({ cluster }: JoinRecord): Refused => ({
  refused: 'wrong-state',
  message: `The cluster that this join began on, then called "${cluster}", is no longer among those configured.`,
});
