import { neededPorts } from '@/lib/join/ports';
import { buildTopology } from '@/lib/topology/topology';
import { sceneOf } from '@/tests/unit/join/scene';
import { buildCluster } from './cluster';
import { daemonSet, type KubeObject } from './objects';
import { evidenceOf } from './paste';

/** A healthy cluster of cp-1 and two workers, as JSON, whose CNI is this DaemonSet alone. */
export function clusterRunning(name: string, container: KubeObject): string {
  const cluster = buildCluster({ cni: 'none', masters: 1, workers: 2, pods: 0 });
  const nodes = cluster.objects.filter(({ kind }) => kind === 'Node');
  const items = [...cluster.objects, ...daemonSet(`kube-system/${name}`, container, nodes)];
  return JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
}

/** What a join to that cluster needs between all nodes. */
export const cniPortsOf = (cluster: string): string[] =>
  neededPorts(sceneOf({}).newcomer, buildTopology(evidenceOf(cluster)))
    .filter(({ direction }) => direction === 'between all nodes')
    .map(({ port }) => port);
