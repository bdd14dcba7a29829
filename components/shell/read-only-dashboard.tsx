'use client';

import type { ReactNode } from 'react';
import { BAR, PAGE, Wordmark } from './frame';
import { ReportView } from './report-view';
import { Search } from './search';
import { ViewTabs } from './view-tabs';
import { ReportContext } from '@/components/report/report-context';
import type { Report } from '@/lib/report/report';

interface Props {
  report: Report;
  age: ReactNode;
  notice?: ReactNode;
}

/** For a reader with no login. It also runs in the offline file, so nothing below it may import Next. */
export function ReadOnlyDashboard({ report, age, notice }: Props) {
  return (
    <ReportContext value={{ report, checks: [], home: null }}>
      <div className={PAGE}>
        <header className={BAR}>
          <span className="py-3">
            <Wordmark />
          </span>
          <ViewTabs />
          <Search />
        </header>
        <ReportView age={age} notice={notice} />
      </div>
    </ReportContext>
  );
}
