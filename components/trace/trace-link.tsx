'use client';

import { Route } from 'lucide-react';
import { useQueryStates } from 'nuqs';
import type { Ends } from './requests';
import { ENDS } from './use-ends';
import { useApiPath } from '@/components/report/report-context';
import { viewParser } from '@/components/report/view-state';
import { Button } from '@/components/ui/button';

const TRACE_VIEW = { ...ENDS, view: viewParser };

export function TraceLink({ from, to }: Ends) {
  const apiPath = useApiPath();
  const [, open] = useQueryStates(TRACE_VIEW, { history: 'push' });
  if (!apiPath) return null;
  return (
    <Button className="mt-1.5" onClick={() => void open({ view: 'links', from, to })}>
      <Route /> Trace this path
    </Button>
  );
}
