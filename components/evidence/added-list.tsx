'use client';

import { useMutation } from '@tanstack/react-query';
import { useAdded, useReloadReport } from './destination';
import { removeEvidence } from '@/components/api/evidence';
import { Age } from '@/components/ui/age';
import { Button } from '@/components/ui/button';
import { CappedList } from '@/components/ui/capped-list';
import { Notice } from '@/components/ui/notice';
import { StateLabel } from '@/components/ui/tone';
import type { AddedSummary } from '@/lib/server/api-types';
import { compareNames } from '@/lib/util/words';

/** A report that was piped in at once needs only one age. */
const SAME_TIME_MS = 60_000;

export function AddedRow({ cluster, piece }: { cluster: string; piece: AddedSummary }) {
  const { id, label, takenAt, addedAt, stale } = piece;
  const reload = useReloadReport();
  const removal = useMutation({
    mutationFn: () => removeEvidence(cluster, id),
    onSettled: () => reload(cluster),
  });
  return (
    <div data-added={label} className="space-y-1.5 py-2">
      <div className="flex items-center gap-3">
        <p className="min-w-0 flex-1 wrap-anywhere">
          <span className="block font-medium">{label}</span>
          <span className="text-xs text-muted">
            added <Age time={addedAt} />
            {takenAt && Date.parse(addedAt) - Date.parse(takenAt) > SAME_TIME_MS && (
              <>
                , taken <Age time={takenAt} />
              </>
            )}
          </span>
        </p>
        <StateLabel tone={stale ? 'warning' : 'ok'}>
          {stale ? 'stale, no longer counts' : 'in use'}
        </StateLabel>
        <Button aria-label={`Remove ${label}`} disabled={removal.isPending} onClick={() => removal.mutate()}>
          Remove
        </Button>
      </div>
      {removal.error && <Notice tone="error">{removal.error.message}</Notice>}
    </div>
  );
}

export function AddedList({ cluster }: { cluster: string }) {
  const added = useAdded(cluster).toSorted((a, b) => compareNames(a.label, b.label));
  if (added.length === 0) return <p className="text-muted">Nothing has been added to this cluster.</p>;
  return (
    <>
      <p className="text-muted">
        These join every read of the cluster until they go stale. A host’s new report replaces its last one,
        so collect again after a fix.
      </p>
      <CappedList items={added} most={50} className="divide-y">
        {(piece) => <AddedRow key={piece.id} cluster={cluster} piece={piece} />}
      </CappedList>
    </>
  );
}
