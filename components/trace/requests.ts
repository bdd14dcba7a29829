import { keepPreviousData, queryOptions } from '@tanstack/react-query';
import { requestJson } from '@/components/api/request';
import type { Suggestion, Trace } from '@/lib/trace/trace';

export interface Ends {
  from: string;
  to: string;
}

/** `judgedAt`: a live cluster's trace is asked for again with each new report. */
export const traceQuery = (apiPath: string, { from, to }: Ends, judgedAt: string) =>
  queryOptions({
    queryKey: ['trace', apiPath, from, to, judgedAt],
    queryFn: () => requestJson<Trace>(`${apiPath}/trace?${new URLSearchParams({ from, to })}`),
    placeholderData: keepPreviousData,
    retry: false,
    gcTime: 0,
  });

export const endsQuery = (apiPath: string, q: string) =>
  queryOptions({
    queryKey: ['trace-ends', apiPath, q],
    queryFn: () => requestJson<{ ends: Suggestion[] }>(`${apiPath}/trace/ends?${new URLSearchParams({ q })}`),
    select: ({ ends }) => ends,
    placeholderData: keepPreviousData,
  });
