'use client';

import Link from 'next/link';
import { BeforeAndAfter } from './before-and-after';
import { StepActions, StepCard } from './frame';
import { Failure, JoinFindings } from './join-findings';
import { ReplacementList } from './replace-step';
import type { StepProps } from './steps';
import { CleanUp, TokenLine } from './token';
import { newJoinPath } from '@/components/api/joins';
import { useLiveReport } from '@/components/api/live-report';
import { pagePath } from '@/components/api/queries';
import { findingsOn } from '@/components/findings/finding-tree';
import { rolesInWords, Status } from '@/components/nodes/node-state';
import { staleSince } from '@/components/report/freshness';
import { Age } from '@/components/ui/age';
import { buttonStyle } from '@/components/ui/button';
import { Moment } from '@/components/ui/moment';
import { Notice } from '@/components/ui/notice';
import { Facts, Section } from '@/components/ui/section';
import type { Finding } from '@/lib/checks/finding';
import type { Join } from '@/lib/join/types';
import type { Report } from '@/lib/report/report';

/** Those that blame the node, and those about etcd as a whole, which a new master may have brought on. */
function findingsOf({ findings }: Report, { name, role }: Join): Finding[] {
  const own = findingsOn(findings, name);
  const isOfEtcd = ({ check, nodes }: Finding) => nodes.length === 0 && check.startsWith('etcd-');
  return findings.filter(
    (finding) => !finding.muted && (own.includes(finding) || (role === 'control-plane' && isOfEtcd(finding))),
  );
}

function NodeNow({ join }: { join: Join }) {
  const { report, error } = useLiveReport(join.cluster);
  if (error) return <Failure error={error} />;
  if (!report) return <p className="text-muted">Reading {join.cluster}…</p>;
  const node = report.nodes.find(({ name }) => name === join.name);
  if (!node)
    return <Notice tone="unknown">The newest report of the cluster has no machine named {join.name}.</Notice>;
  const findings = findingsOf(report, join);
  const readAt = staleSince(report, 'kubernetes');
  return (
    <div data-stale={readAt !== undefined} className="space-y-4">
      {readAt && (
        <Notice tone="warning">
          The cluster does not answer. This was read <Age time={readAt} />.
        </Notice>
      )}
      <Facts
        rows={[
          ['State now', <Status key="status" status={node.status} />],
          ['Roles', rolesInWords(node)],
          ['Addresses', node.addresses.join(', ')],
          ['Pod range', node.podCidrs.join(', ')],
          ['Kubelet', node.kubeletVersion],
          ['Joined', join.endedAt && <Moment key="joined" time={join.endedAt} />],
        ]}
      />
      <Section title="Findings">
        {findings.length === 0 && <Notice tone="ok">No finding blames {join.name}.</Notice>}
        <JoinFindings findings={findings} />
      </Section>
    </div>
  );
}

/** The host's report belongs to the join, so the cluster's findings know nothing of it. */
function SkippedProblems({ hostReadiness }: Pick<Join, 'hostReadiness'>) {
  const failed = hostReadiness?.requirements.filter(({ state }) => state === 'failed') ?? [];
  if (failed.length === 0) return null;
  return (
    <Notice tone="warning">
      <strong className="font-semibold">What the host check found may still hold.</strong>{' '}
      {failed.map(({ detail }) => detail).join(' ')}
    </Notice>
  );
}

export function ResultStep({ join, onBack }: StepProps) {
  const { before, after } = join.snapshots;
  const onMap = `${pagePath('clusters', join.cluster)}?${new URLSearchParams({ node: join.name })}`;
  return (
    <StepCard step="result" title={`${join.name} has joined`}>
      <NodeNow join={join} />
      <SkippedProblems hostReadiness={join.hostReadiness} />
      <CleanUp cleanUp={join.cleanUp} />
      <TokenLine token={join.token} />
      <ReplacementList
        join={join}
        steps={join.replacement?.filter(({ name }) => name === 'balancer') ?? []}
      />
      <Section title="Before and after">
        {before && after ? (
          <BeforeAndAfter before={before} after={after} isMaster={join.role === 'control-plane'} />
        ) : (
          <p className="text-muted">No snapshot from {before ? 'after' : 'before'} the join is stored.</p>
        )}
      </Section>
      <StepActions onBack={onBack}>
        <Link href={newJoinPath(join.cluster)} prefetch={false} className={buttonStyle()}>
          Add another node
        </Link>
        <Link href={onMap} prefetch={false} className={buttonStyle(true)}>
          Show on the map
        </Link>
      </StepActions>
    </StepCard>
  );
}
