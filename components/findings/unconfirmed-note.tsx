'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { CircleHelp } from 'lucide-react';
import { liveReportQuery } from '@/components/api/live-report';
import { pagePath } from '@/components/api/queries';
import { request } from '@/components/api/request';
import { useDestination } from '@/components/evidence/destination';
import { Button } from '@/components/ui/button';
import { Moment } from '@/components/ui/moment';
import { Notice } from '@/components/ui/notice';
import { ForOperators } from '@/components/ui/role';
import type { Finding } from '@/lib/checks/finding';

function Dismiss({ cluster, finding }: { cluster: string; finding: string }) {
  const client = useQueryClient();
  const dismissing = useMutation({
    mutationFn: () =>
      request(`${pagePath('clusters', cluster)}/dismissals`, {
        method: 'POST',
        headers: { 'Content-Type': 'application/json' },
        body: JSON.stringify({ finding }),
      }),
    onSettled: () => client.invalidateQueries(liveReportQuery(cluster)),
  });
  return (
    <>
      <Button
        title="Ends it without proof. It comes back if new evidence shows it."
        disabled={dismissing.isPending}
        onClick={() => dismissing.mutate()}
      >
        Dismiss
      </Button>
      {dismissing.error && (
        <Notice tone="error" className="basis-full">
          {dismissing.error.message}
        </Notice>
      )}
    </>
  );
}

/** Since when nothing has shown a finding. On a live cluster, an operator can end it. */
export function UnconfirmedNote({ finding: { id, unconfirmed } }: { finding: Finding }) {
  const { cluster } = useDestination();
  if (!unconfirmed) return null;
  return (
    <div className="mx-3 mb-3 flex flex-wrap items-center gap-2 rounded-lg bg-inset px-2.5 py-1.5 text-[13px]">
      <CircleHelp aria-hidden className="size-4 shrink-0 text-muted" />
      <p className="min-w-0 flex-1">
        Unconfirmed since <Moment time={unconfirmed.since} />
      </p>
      {cluster && unconfirmed.why !== 'unread' && (
        <ForOperators>
          <Dismiss cluster={cluster.name} finding={id} />
        </ForOperators>
      )}
    </div>
  );
}
