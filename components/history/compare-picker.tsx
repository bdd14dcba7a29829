'use client';

import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import clsx from 'clsx';
import { GitCompareArrows } from 'lucide-react';
import Link from 'next/link';
import { useState, type ReactNode } from 'react';
import { Modal, ModalFooter } from './modal';
import { Timestamp } from './timestamp';
import { comparisonPath, historyQuery } from '@/components/api/history';
import { clustersQuery, diagnosesQuery } from '@/components/api/queries';
import { Button } from '@/components/ui/button';
import { INPUT } from '@/components/ui/field';
import { ToneIcon } from '@/components/ui/tone';
import type { SnapshotSummary, StoredReport } from '@/lib/server/history-types';
import { count } from '@/lib/util/words';

interface Candidate extends Pick<SnapshotSummary, 'id' | 'createdAt' | 'verdict' | 'machines'> {
  label?: string | null;
  headline?: string | null;
}

interface Picking {
  report: StoredReport;
  onPick: () => void;
}

interface ListProps extends Picking {
  candidates: Candidate[] | undefined;
  error: Error | null;
  children?: ReactNode;
}

/** The older of the two is the comparison's "before". */
function pathFor({ stored, createdAt }: StoredReport, other: Candidate): string {
  return other.createdAt > createdAt
    ? comparisonPath(stored.id, other.id)
    : comparisonPath(other.id, stored.id);
}

function Candidates({ report, onPick, candidates, error, children }: ListProps) {
  const others = candidates?.filter(({ id }) => id !== report.stored.id);
  return (
    <>
      <div className="-mx-2 overflow-y-auto p-0.5">
        {!others && !error && <p className="p-2 text-muted">Loading…</p>}
        {others?.length === 0 && <p className="p-2 text-muted">There is no other snapshot here.</p>}
        {others?.map((other) => (
          <Link
            key={other.id}
            href={pathFor(report, other)}
            prefetch={false}
            onClick={onPick}
            className="flex gap-2 rounded-md px-2 py-1.5 hover:bg-inset"
          >
            <ToneIcon tone={other.verdict.level} className="mt-0.5 size-4" />
            <span className="min-w-0 wrap-anywhere">
              <span className="block font-medium">{other.label ?? other.headline ?? other.verdict.text}</span>
              <span className="block text-xs text-muted">
                <Timestamp time={other.createdAt} /> · {count(other.machines, 'machine')}
              </span>
            </span>
          </Link>
        ))}
      </div>
      <ModalFooter error={error}>{children}</ModalFooter>
    </>
  );
}

function FromHistory({ cluster, ...picking }: Picking & { cluster: string }) {
  const { data, error, hasNextPage, fetchNextPage } = useInfiniteQuery(historyQuery(cluster));
  return (
    <Candidates {...picking} candidates={data?.snapshots} error={error}>
      {hasNextPage && <Button onClick={() => void fetchNextPage()}>Show older snapshots</Button>}
    </Candidates>
  );
}

function FromDiagnoses(picking: Picking) {
  const { data, error } = useQuery(diagnosesQuery);
  return <Candidates {...picking} candidates={data} error={error} />;
}

function Picker(picking: Picking) {
  const { data: clusters = [] } = useQuery(clustersQuery);
  const [cluster, setCluster] = useState(picking.report.stored.cluster ?? '');
  return (
    <>
      <select
        aria-label="Snapshots from"
        value={cluster}
        onChange={({ target }) => setCluster(target.value)}
        className={clsx(INPUT, 'shrink-0')}
      >
        {clusters.map(({ name }) => (
          <option key={name} value={name}>
            History of {name}
          </option>
        ))}
        <option value="">Diagnoses and imports</option>
      </select>
      {cluster ? <FromHistory cluster={cluster} {...picking} /> : <FromDiagnoses {...picking} />}
    </>
  );
}

export function ComparePicker({ report }: { report: StoredReport }) {
  const [open, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <>
      <Button onClick={() => setOpen(true)}>
        <GitCompareArrows /> Compare with…
      </Button>
      {open && (
        <Modal title="Compare with another snapshot" onClose={close}>
          <Picker report={report} onPick={close} />
        </Modal>
      )}
    </>
  );
}
