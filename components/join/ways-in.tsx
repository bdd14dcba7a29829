'use client';

import { Replace, ServerCog } from 'lucide-react';
import { newJoinPath, type Prefill } from '@/components/api/joins';
import { useDestination } from '@/components/evidence/destination';
import { useReport } from '@/components/report/report-context';
import { buttonStyle } from '@/components/ui/button';
import type { Report, ReportNode } from '@/lib/report/report';

/** The live cluster on show, unless a provider adds its nodes. */
function useJoinableCluster(): string | undefined {
  const { cluster } = useDestination();
  return useReport().cluster.managedBy ? undefined : cluster?.name;
}

export function AddNode() {
  const cluster = useJoinableCluster();
  if (!cluster) return null;
  return (
    <a href={newJoinPath(cluster)} className={buttonStyle()}>
      <ServerCog /> Add node
    </a>
  );
}

/** A master whose Node was deleted lives on as an etcd member. */
function isDeadMaster({ name, roles, status, registered }: ReportNode, { etcd }: Report): boolean {
  const member = etcd.members.find(({ machine }) => machine === name);
  if (etcd.layout === 'stacked' && member?.state === 'down') return true;
  const isSilent = status === 'not-ready' || (status === 'unknown' && registered === true);
  return roles.includes('control-plane') && isSilent && member?.state !== 'healthy';
}

function prefillFor({ name, addresses, roles }: ReportNode): Prefill {
  return {
    name,
    address: addresses[0] ?? '',
    role: roles.includes('control-plane') ? 'control-plane' : 'worker',
  };
}

export function JoinOrReplace({ node }: { node: ReportNode }) {
  const cluster = useJoinableCluster();
  const report = useReport();
  if (!cluster) return null;
  if (isDeadMaster(node, report)) {
    return (
      <p className="flex items-center gap-3 text-xs text-muted">
        <a href={newJoinPath(cluster, { replaces: node.name })} className={`${buttonStyle()} text-ink`}>
          <Replace /> Replace
        </a>
        If this master will not come back.
      </p>
    );
  }
  if (node.status !== 'never-joined') return null;
  return (
    <a href={newJoinPath(cluster, prefillFor(node))} className={buttonStyle(true)}>
      <ServerCog /> Join this machine
    </a>
  );
}
