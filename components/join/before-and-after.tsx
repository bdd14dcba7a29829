'use client';

import { useQuery } from '@tanstack/react-query';
import Link from 'next/link';
import { useRouter, useSearchParams } from 'next/navigation';
import { useEffect, useMemo } from 'react';
import { QuorumChange } from './quorum-change';
import { comparisonPath } from '@/components/api/history';
import { snapshotQuery } from '@/components/api/queries';
import { ChangeRows } from '@/components/history/change-list';
import { compareReports } from '@/components/report/comparison';
import { buttonStyle } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';

/** A change that is clicked selects its machine or finding, and only the map can show those. */
function useSelectionOnMap(mapPath: string) {
  const router = useRouter();
  const query = useSearchParams();
  useEffect(() => {
    if (query.has('node') || query.has('finding')) router.replace(`${mapPath}&${query}`);
  }, [router, mapPath, query]);
}

interface Props {
  /** The ids of two snapshots. */
  before: string;
  after: string;
  isMaster: boolean;
}

export function BeforeAndAfter({ before, after, isMaster }: Props) {
  const { data: was, error: beforeError } = useQuery(snapshotQuery(before));
  const { data: is, error: afterError } = useQuery(snapshotQuery(after));
  const changes = useMemo(() => was && is && compareReports(was, is).changes, [was, is]);
  const mapPath = comparisonPath(before, after);
  useSelectionOnMap(mapPath);

  const error = beforeError ?? afterError;
  if (error) return <Notice tone="warning">The two snapshots cannot be compared. {error.message}</Notice>;
  if (!changes || !was || !is) return <p className="text-muted">Comparing…</p>;
  return (
    <div className="space-y-3">
      <ChangeRows changes={changes} />
      <Link href={mapPath} prefetch={false} className={buttonStyle()}>
        Compare on the map
      </Link>
      {isMaster && is.etcd.quorum && <QuorumChange before={was.etcd.quorum} after={is.etcd.quorum} />}
    </div>
  );
}
