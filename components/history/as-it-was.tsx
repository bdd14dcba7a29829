'use client';

import type { ReactNode } from 'react';
import { ReportContext } from '@/components/report/report-context';
import { Notice } from '@/components/ui/notice';
import type { Report } from '@/lib/report/report';

interface Props {
  before: Report;
  /** Why the report on show lacks it. */
  reason: string;
  children: ReactNode;
}

/** Shows a machine or a finding that only the other side of a comparison has. */
export function AsItWas({ before, reason, children }: Props) {
  return (
    <ReportContext value={{ report: before, checks: [], home: null }}>
      <Notice tone="info">
        <strong className="font-semibold">{reason}</strong> This is how it was before.
      </Notice>
      {children}
    </ReportContext>
  );
}
