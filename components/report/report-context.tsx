'use client';

import { createContext, use } from 'react';
import type { Check } from '@/lib/checks/check';
import type { Report } from '@/lib/report/report';

export type CheckTitle = Pick<Check, 'id' | 'title'>;

/** All that the views know. None of them can tell where the report came from. */
export interface Shown {
  report: Report;
  checks: CheckTitle[];
}

export const ReportContext = createContext<Shown | null>(null);

function useShown(): Shown {
  const shown = use(ReportContext);
  if (!shown) throw new Error('A view was rendered outside ReportContext');
  return shown;
}

export const useReport = (): Report => useShown().report;

export const useCheckTitles = (): CheckTitle[] => useShown().checks;
