'use client';

import { useQuery } from '@tanstack/react-query';
import Link from 'next/link';
import { diagnosesQuery, pagePath } from '@/components/api/queries';
import { Age } from '@/components/ui/age';
import { CappedList } from '@/components/ui/capped-list';
import { Notice } from '@/components/ui/notice';
import { Card } from '@/components/ui/section';
import { ToneIcon } from '@/components/ui/tone';
import type { Diagnosis } from '@/lib/server/api-types';
import { count } from '@/lib/util/words';

export function DiagnosisLabel({ label, headline, verdict, machines, createdAt }: Diagnosis) {
  return (
    <>
      <ToneIcon tone={verdict.level} className="mt-0.5 size-4" />
      <span className="min-w-0 wrap-anywhere">
        <span className="block font-medium">{label ?? headline ?? verdict.text}</span>
        <span className="block text-xs text-muted">
          {count(machines, 'machine')} · <Age time={createdAt} />
        </span>
      </span>
    </>
  );
}

export function Diagnoses() {
  const { data: diagnoses = [], error } = useQuery(diagnosesQuery);
  if (error) return <Notice tone="error">{error.message}</Notice>;
  if (diagnoses.length === 0) return null;
  return (
    <Card title="Earlier diagnoses">
      <CappedList items={diagnoses} most={6} className="-mx-2">
        {(diagnosis) => (
          <Link
            key={diagnosis.id}
            href={pagePath('snapshots', diagnosis.id)}
            prefetch={false}
            className="flex gap-2 rounded-md px-2 py-1.5 hover:bg-inset"
          >
            <DiagnosisLabel {...diagnosis} />
          </Link>
        )}
      </CappedList>
    </Card>
  );
}
