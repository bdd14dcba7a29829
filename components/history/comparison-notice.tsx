'use client';

import Link from 'next/link';
import { Timestamp } from './timestamp';
import { kindOf } from './snapshot-bar';
import { comparisonPath } from '@/components/api/history';
import { pagePath } from '@/components/api/queries';
import { Notice } from '@/components/ui/notice';
import type { StoredReport } from '@/lib/server/history-types';

interface Props {
  after: StoredReport;
  before: StoredReport | undefined;
  /** Why `before` could not be read. */
  error: Error | null;
}

function Baseline({ before, after }: { before: StoredReport; after: StoredReport }) {
  const { id, label } = before.stored;
  return (
    <>
      {after.stored.recheckOf === id ? 'What today’s checks say differently from' : 'What changed since'}{' '}
      <Link href={pagePath('snapshots', id)} prefetch={false} className="text-link font-semibold">
        {label ?? kindOf(before)} · <Timestamp time={before.createdAt} />
      </Link>{' '}
      <span className="text-muted">({before.verdict.text})</span>
    </>
  );
}

export function ComparisonNotice({ after, before, error }: Props) {
  const { id } = after.stored;
  return (
    <Notice tone={error && !before ? 'error' : 'info'}>
      <div className="flex flex-wrap gap-x-4">
        <p className="min-w-0 flex-1 basis-64">
          {before && <Baseline before={before} after={after} />}
          {!before &&
            (error ? `The snapshot to compare with cannot be read. ${error.message}` : 'Comparing…')}
        </p>
        {before && (
          <Link href={comparisonPath(id, before.stored.id)} prefetch={false} className="text-link">
            Swap
          </Link>
        )}
        <Link href={pagePath('snapshots', id)} prefetch={false} className="text-link">
          Stop comparing
        </Link>
      </div>
    </Notice>
  );
}
