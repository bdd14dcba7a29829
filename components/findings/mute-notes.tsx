'use client';

import { ForOperators } from '@/components/ui/role';
import { useMutation, useQuery } from '@tanstack/react-query';
import { BellOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { mutesQuery, removeMute, useReloadMuted } from './mute-requests';
import { useReportHome } from '@/components/report/report-context';
import { Button } from '@/components/ui/button';
import { Moment } from '@/components/ui/moment';
import { Notice } from '@/components/ui/notice';
import type { Finding, Muted } from '@/lib/checks/finding';
import type { MuteSummary } from '@/lib/server/history-types';

function Note({ mute, scope, children }: { mute: Muted; scope?: string; children?: ReactNode }) {
  return (
    <div className="flex items-center gap-2 border-t px-3 py-2 text-[13px]">
      <BellOff aria-hidden className="size-4 shrink-0 text-muted" />
      <div className="min-w-0 flex-1">
        <p>{mute.reason}</p>
        <p className="text-xs text-muted">
          Muted{scope && ` for ${scope}`},{' '}
          {mute.until ? (
            <>
              until <Moment time={mute.until} />
            </>
          ) : (
            'with no end'
          )}
        </p>
      </div>
      {children}
    </div>
  );
}

/** Those that silence it, through its cause too, and those that cover only some of its machines. */
const bearsOn = ({ id, check, node }: MuteSummary, finding: Finding) =>
  id === finding.muted?.id || (check === finding.check && (node === null || finding.nodes.includes(node)));

function ClusterMutes({ cluster, finding }: { cluster: string; finding: Finding }) {
  const { data, dataUpdatedAt } = useQuery(mutesQuery(cluster));
  const reload = useReloadMuted(cluster);
  const unmuting = useMutation({ mutationFn: (id: string) => removeMute(cluster, id), onSettled: reload });
  const mutes = (data ?? []).filter(
    (mute) => bearsOn(mute, finding) && (mute.until === null || Date.parse(mute.until) > dataUpdatedAt),
  );
  if (mutes.length === 0) return finding.muted && <Note mute={finding.muted} />;
  return (
    <>
      {mutes.map((mute) => (
        <Note key={mute.id} mute={mute} scope={mute.node ?? 'the whole cluster'}>
          {mute.from === 'settings' ? (
            <span className="text-xs text-muted">Set in plumbline.yaml</span>
          ) : (
            <ForOperators>
              <Button disabled={unmuting.isPending} onClick={() => unmuting.mutate(mute.id)}>
                Unmute
              </Button>
            </ForOperators>
          )}
        </Note>
      ))}
      {unmuting.error && (
        <Notice tone="error" className="mx-3 mb-3">
          {unmuting.error.message}
        </Notice>
      )}
    </>
  );
}

/** Why a finding is muted, and until when. Only a cluster's own pages can change that. */
export function MuteNotes({ finding }: { finding: Finding }) {
  const cluster = useReportHome()?.cluster;
  if (cluster) return <ClusterMutes cluster={cluster} finding={finding} />;
  return finding.muted && <Note mute={finding.muted} />;
}
