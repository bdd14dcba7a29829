'use client';

import { useInfiniteQuery, useMutation, useQuery } from '@tanstack/react-query';
import { GitCompareArrows, History, LoaderCircle } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useEffect, useState } from 'react';
import { TimelineEntry } from './timeline-entry';
import { comparisonPath, hadNoError, historyQuery, lastWithoutError } from '@/components/api/history';
import { useReportHome } from '@/components/report/report-context';
import { sharesQuery } from '@/components/share/requests';
import { Button } from '@/components/ui/button';
import { Notice, Placeholder } from '@/components/ui/notice';
import type { SnapshotSummary } from '@/lib/server/history-types';
import { count } from '@/lib/util/words';

interface HeaderProps {
  cluster: string;
  total: number;
  newest: SnapshotSummary;
  /** Newest first. */
  chosen: SnapshotSummary[];
}

function Header({ cluster, total, newest, chosen: [after, before] }: HeaderProps) {
  const router = useRouter();
  const search = useMutation({
    mutationFn: () => lastWithoutError(cluster),
    onSuccess: ({ id }) => router.push(comparisonPath(id, newest.id)),
  });
  return (
    <div className="sticky top-0 z-10 flex flex-wrap items-center gap-2 bg-ground py-3">
      <div className="mr-auto">
        <h2 className="text-[15px] font-semibold">{count(total, 'snapshot')}, newest first</h2>
        <p className="text-xs text-muted">
          One is stored whenever the cluster changes. Tick two to compare them.
        </p>
      </div>
      {total > 1 && !hadNoError(newest) && (
        <Button primary disabled={search.isPending} onClick={() => search.mutate()}>
          What changed since it last had no error?
        </Button>
      )}
      <Button
        disabled={!before}
        onClick={() => before && after && router.push(comparisonPath(before.id, after.id))}
      >
        <GitCompareArrows /> Compare the two
      </Button>
      {search.error && (
        <Notice tone="warning" className="basis-full">
          {search.error.message}
        </Notice>
      )}
    </div>
  );
}

/** Follows the live report, which names the newest snapshot, and the links that the Share dialog makes. */
function useHistory(cluster: string) {
  const history = useInfiniteQuery(historyQuery(cluster));
  const newestId = useReportHome()?.snapshotId;
  const links = useQuery({ ...sharesQuery, enabled: false }).data;
  const { refetch } = history;
  useEffect(() => void refetch(), [newestId, links, refetch]);
  return history;
}

export function HistoryView({ cluster }: { cluster: string }) {
  const { data, error, refetch, hasNextPage, fetchNextPage, isFetchingNextPage } = useHistory(cluster);
  const [chosenIds, setChosenIds] = useState<string[]>([]);
  const choose = (id: string) =>
    setChosenIds((ids) => (ids.includes(id) ? ids.filter((other) => other !== id) : [...ids.slice(-1), id]));

  if (!data && !error)
    return (
      <Placeholder
        icon={<LoaderCircle className="motion-safe:animate-spin" />}
        title="Reading the history…"
      />
    );
  const { snapshots = [], total = 0 } = data ?? {};
  const [newest] = snapshots;
  if (!newest) {
    return (
      <Placeholder icon={<History />} title={error ? 'The history cannot be shown' : 'No snapshots yet'}>
        <p>{error?.message ?? 'One is stored when the cluster is first read, and whenever it changes.'}</p>
        {error && <Button onClick={() => void refetch()}>Try again</Button>}
      </Placeholder>
    );
  }
  const chosen = snapshots.filter(({ id }) => chosenIds.includes(id));
  return (
    <div className="mx-auto w-full max-w-4xl px-5 pb-5">
      <Header cluster={cluster} total={total} newest={newest} chosen={chosen} />
      <ol aria-label="Timeline">
        {snapshots.map((snapshot, index) => (
          <TimelineEntry
            key={snapshot.id}
            snapshot={snapshot}
            newest={newest}
            previous={snapshots[index + 1]}
            chosen={chosen.includes(snapshot)}
            onChoose={() => choose(snapshot.id)}
            onDeleted={() => refetch()}
          />
        ))}
      </ol>
      {error && (
        <Notice tone="error" className="mb-2.5">
          {error.message}
        </Notice>
      )}
      {hasNextPage && (
        <Button className="ml-8" disabled={isFetchingNextPage} onClick={() => void fetchNextPage()}>
          Show older snapshots
        </Button>
      )}
    </div>
  );
}
