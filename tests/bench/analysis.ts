// Times topology, checks and report on a large cluster: npx tsx tests/bench/analysis.ts [NODES] [PODS-PER-NODE]
import assert from 'node:assert/strict';
import { combine, type Evidence } from '@/lib/evidence/evidence';
import { parseFile } from '@/lib/parse/file';
import { parseObjects } from '@/lib/parse/kubernetes/objects';
import { analyse } from '@/lib/report/analyse';
import { buildCluster } from '@/tests/support/cluster';
import { alarms } from '@/tests/support/diagnose';
import { duplicatePodCidr, duplicateVtepMac, goSilent } from '@/tests/support/faults';
import { hostReports } from '@/tests/support/host-reports';
import { NOW } from '@/tests/support/objects';

const MASTERS = 3;
const RUNS = 7;

const PLANTED = [
  'error mtu-too-large worker-6',
  '  warning node-config-drift worker-6',
  'error duplicate-node-pod-cidr worker-1 worker-2',
  '  error duplicate-pod-ip worker-1 worker-2',
  'error vtep-mac-duplicate worker-3 worker-4',
  'error node-not-ready worker-5',
];

/** A flannel cluster with a host report for each node, as the parsers give it. */
export function evidenceOf(nodes: number, podsPerNode: number): Evidence {
  const cluster = buildCluster({
    masters: MASTERS,
    workers: nodes - MASTERS,
    // Each node also runs flannel and kube-proxy.
    pods: podsPerNode - 2,
    zones: ['a', 'b', 'c'],
  });
  duplicatePodCidr(cluster, 'worker-1', 'worker-2');
  duplicateVtepMac(cluster, 'worker-3', 'worker-4');
  goSilent(cluster.node('worker-5'));
  const reports = hostReports(cluster, { faults: { 'worker-6': { mtu: 1400 } } });
  const origin = { source: 'kubernetes', locator: 'bench', time: NOW };
  const { observations, problems } = parseObjects(cluster.objects, { origin, whole: true });
  assert.deepEqual(problems, []);
  const api = { id: 'kubernetes', kind: 'kubernetes', label: 'API', state: 'ok', readAt: NOW } as const;
  return combine([
    { sources: [{ ...api, problems }], observations },
    ...reports.map(({ name, text }) => parseFile(name, Buffer.from(text))),
  ]);
}

/** As a watch leaves it after one Node has changed: everything else keeps its identity. */
function withChangedNode({ sources, observations }: Evidence): Evidence {
  const changed = observations.map((seen) =>
    seen.kind === 'node' ? { ...seen, facts: seen.facts.with(0, { ...seen.facts[0] }) } : seen,
  );
  return { sources, observations: changed };
}

function millisecondsFor(evidence: Evidence): number {
  const start = performance.now();
  const report = analyse(evidence, { now: new Date(NOW) });
  const elapsed = performance.now() - start;
  assert.deepEqual(alarms(report), PLANTED);
  return Math.round(elapsed);
}

/**
 * `firstMs`: the first analysis of this evidence, with nothing cached and, in a new process, nothing compiled.
 * `medianMs`: later ones after one Node has changed, which reuse what was cached for unchanged observations.
 */
export function measureAnalysis(nodes: number, podsPerNode: number) {
  const evidence = evidenceOf(nodes, podsPerNode);
  const firstMs = millisecondsFor(evidence);
  const later = Array.from({ length: RUNS }, () => millisecondsFor(withChangedNode(evidence)));
  return { firstMs, medianMs: later.sort((a, b) => a - b)[RUNS >> 1] };
}

if (process.argv[1].endsWith('analysis.ts')) {
  const [nodes = 5000, podsPerNode = 30] = process.argv.slice(2).map(Number);
  console.log(measureAnalysis(nodes, podsPerNode));
}
