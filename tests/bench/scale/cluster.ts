import assert from 'node:assert/strict';
import type { Report } from '@/lib/report/report';
import { buildCluster } from '@/tests/support/cluster';
import { alarms } from '@/tests/support/diagnose';
import { duplicatePodCidr, duplicateVtepMac, goSilent, setPodIp } from '@/tests/support/faults';
import { hostReports } from '@/tests/support/host-reports';

const MASTERS = 3;
export const PODS_PER_NODE = 30;

const IN_THE_API = [
  'error duplicate-node-pod-cidr worker-1 worker-2',
  'error vtep-mac-duplicate worker-3 worker-4',
  'error node-not-ready worker-5',
  'error pod-ip-outside-node-range worker-7',
];
const ON_A_HOST = ['error mtu-too-large worker-6'];

/** A flannel cluster in three zones, with faults. A larger one has all the nodes and pods of a smaller one. */
export function faultyCluster(nodes: number) {
  // Each node also runs flannel and kube-proxy.
  const pods = PODS_PER_NODE - 2;
  const cluster = buildCluster({ masters: MASTERS, workers: nodes - MASTERS, pods, zones: ['a', 'b', 'c'] });
  duplicatePodCidr(cluster, 'worker-1', 'worker-2');
  duplicateVtepMac(cluster, 'worker-3', 'worker-4');
  goSilent(cluster.node('worker-5'));
  setPodIp(cluster.get('Pod', 'web-7-1'), '172.17.0.2');
  return cluster;
}

export const faultyHostReports = (cluster: ReturnType<typeof faultyCluster>, time?: string) =>
  hostReports(cluster, { time, faults: { 'worker-6': { mtu: 1400 } } });

/** The root errors and warnings are the planted faults, and nothing else. */
export function assertFound(report: Report, { withHosts = false } = {}) {
  const roots = alarms(report).filter((line) => !line.startsWith(' '));
  assert.deepEqual(roots.sort(), [...IN_THE_API, ...(withHosts ? ON_A_HOST : [])].sort());
}
