import type { Finding } from '@/lib/checks/finding';
import type { Quote } from '@/lib/topology/quote';
import { clusterReadiness } from '@/lib/join/cluster-readiness';
import { hostReadiness } from '@/lib/join/host-readiness';
import { neededPorts } from '@/lib/join/ports';
import { replacementSteps } from '@/lib/join/replacement';
import type { HostReadiness, Newcomer, ReplacementStep, Requirement } from '@/lib/join/types';
import type { Refused } from '@/lib/server/errors';
import type { Assessment, JoinRecord, JoinUpload } from '@/lib/store/join-store';
import type { Topology } from '@/lib/topology/topology';
import type { ClusterState } from './join-cluster';
import { evidenceIn, hostReportIn } from './uploads';

const SETTLED: ReplacementStep['state'][] = ['done', 'unconfirmed', 'skipped'];

export function assessHost(newcomer: Newcomer, cluster: ClusterState, report: JoinUpload): HostReadiness {
  const { evidence: host, addedAt: receivedAt } = report;
  return hostReadiness({ newcomer, cluster: cluster.evidence, host, setup: cluster.setup, receivedAt });
}

/** What the host check alone has found. Its quotes are dated, or they would pass for the join's own output. */
export function hostFaultsBesides(found: Finding[], record: JoinRecord, uploads: JoinUpload[]): Finding[] {
  const receivedAt = hostReportIn(uploads)?.addedAt ?? null;
  const isKnown = ({ id, check }: Finding) =>
    found.some(
      (other) => other.id === id || (other.check === check && other.nodes.includes(record.newcomer.name)),
    );
  const dateQuote = (quote: Quote) => ({
    ...quote,
    origin: { ...quote.origin, time: quote.origin.time ?? receivedAt },
  });
  return (record.assessment.hostReadiness?.requirements ?? [])
    .flatMap(({ state, findings }) => (state === 'failed' ? findings : []))
    .filter((finding) => !isKnown(finding))
    .map((finding) => ({ ...finding, evidence: finding.evidence.map(dateQuote) }));
}

export function assessReplacement(
  { newcomer, confirmed, state, issued }: JoinRecord,
  topology: Topology,
  uploads: JoinUpload[],
): ReplacementStep[] | null {
  if (!newcomer.replaces) return null;
  const pasted = evidenceIn(uploads.filter(({ kind }) => kind === 'output'));
  return replacementSteps({
    newcomer,
    topology,
    pasted,
    confirmed,
    issued: issued !== null,
    joined: state === 'joined',
  });
}

export function assess(record: JoinRecord, cluster: ClusterState, uploads: JoinUpload[]): Assessment {
  const { newcomer } = record;
  const { topology, findings, setup } = cluster;
  const report = hostReportIn(uploads);
  return {
    clusterReadiness: clusterReadiness({ newcomer, topology, findings, setup }),
    hostReadiness: report ? assessHost(newcomer, cluster, report) : null,
    ports: neededPorts(newcomer, topology),
    replacement: assessReplacement(record, topology, uploads),
  };
}

function reasonOf({ findings: [first], detail }: Requirement): string {
  return first ? `${first.title}.` : detail;
}

/** Undefined when the command may be given. */
export function whyBlocked(
  { newcomer, hostSkipped }: JoinRecord,
  assessment: Assessment,
): Refused | undefined {
  const ofHost = hostSkipped ? [] : (assessment.hostReadiness?.requirements ?? []);
  const failed = [...assessment.clusterReadiness.requirements, ...ofHost].filter(
    ({ state }) => state === 'failed',
  );
  const step = assessment.replacement?.find(({ state }) => !SETTLED.includes(state));
  const undone = step && step.name !== 'join' ? [`This step comes first: ${step.title}. ${step.detail}`] : [];
  const reasons = new Set([...undone, ...failed.map(reasonOf)]);
  if (reasons.size === 0) return undefined;
  const findings = new Map(
    failed.flatMap(({ findings }) => findings).map((finding) => [finding.id, finding]),
  );
  return {
    refused: 'not-ready',
    message: [`${newcomer.name} cannot join yet.`, ...reasons].join(' '),
    details: { findings: [...findings.values()] },
  };
}
