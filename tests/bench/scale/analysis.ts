import assert from 'node:assert/strict';
import { combine, type Evidence } from '@/lib/evidence/evidence';
import { parseFile } from '@/lib/parse/file';
import { parseObjects } from '@/lib/parse/kubernetes/objects';
import { analyse } from '@/lib/report/analyse';
import { NOW } from '@/tests/support/objects';
import { assertFound, faultyCluster, faultyHostReports } from './cluster';
import { figure, median, repeated } from './measure';

/** The cluster and a host report for each node, as the parsers give them. */
export function evidenceOf(nodes: number): Evidence {
  const cluster = faultyCluster(nodes);
  const origin = { source: 'kubernetes', locator: 'bench', time: NOW };
  const { observations, problems } = parseObjects(JSON.parse(cluster.dump()).items, { origin, whole: true });
  assert.deepEqual(problems, []);
  const api = { id: 'kubernetes', kind: 'kubernetes', label: 'API', state: 'ok', readAt: NOW } as const;
  return combine([
    { sources: [{ ...api, problems }], observations },
    ...faultyHostReports(cluster).map(({ name, text }) => parseFile(name, Buffer.from(text))),
  ]);
}

/** As a watch leaves it after one Node has changed: everything else keeps its identity. */
function withChangedNode({ sources, observations }: Evidence): Evidence {
  const changed = observations.map((seen) =>
    seen.kind === 'node' ? { ...seen, facts: seen.facts.with(0, { ...seen.facts[0] }) } : seen,
  );
  return { sources, observations: changed };
}

function secondsToAnalyse(evidence: Evidence): number {
  const start = performance.now();
  const report = analyse(evidence, { now: new Date(NOW) });
  const seconds = (performance.now() - start) / 1000;
  assertFound(report, { withHosts: true });
  return seconds;
}

export async function benchAnalysis(nodes: number) {
  const evidence = evidenceOf(nodes);
  figure('Topology and all checks with host reports, the first time', secondsToAnalyse(evidence), 's', {
    most: 1,
  });
  const later = await repeated(5, () => secondsToAnalyse(withChangedNode(evidence)));
  figure('The same after a Node has changed', median(later), 's', { most: 1 });
}
