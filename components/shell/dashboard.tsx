'use client';

import { LoaderCircle, SearchX, Unplug } from 'lucide-react';
import Link from 'next/link';
import { useEffect } from 'react';
import { PAGE } from './frame';
import { ReportView, type Provenance } from './report-view';
import { Search } from './search';
import { TopBar } from './top-bar';
import { ViewTabs } from './view-tabs';
import { RequestError } from '@/components/api/request';
import { AddEvidence } from '@/components/evidence/add-evidence';
import { AddNode } from '@/components/join/ways-in';
import { ReportContext, type Shown } from '@/components/report/report-context';
import { ShareButton } from '@/components/share/share-button';
import { Button } from '@/components/ui/button';
import { Placeholder } from '@/components/ui/notice';
import { ForOperators } from '@/components/ui/role';

interface Props extends Provenance, Shown {
  showing: string;
}

export function Dashboard({ showing, report, checks, home, comparison, apiPath, ...provenance }: Props) {
  useEffect(() => {
    document.title = `${showing} · Plumbline`;
  }, [showing]);
  return (
    <ReportContext value={{ report, checks, home, comparison, apiPath }}>
      <div className={PAGE}>
        <TopBar showing={showing}>
          <ViewTabs hasHistory={Boolean(provenance.history)} />
          <Search />
          <ShareButton />
          <ForOperators>
            <AddNode />
          </ForOperators>
          <AddEvidence />
        </TopBar>
        <ReportView {...provenance} />
      </div>
    </ReportContext>
  );
}

interface Pending {
  showing: string;
  error: Error | null;
  retry: () => unknown;
}

export function Reason({ showing, error, retry }: Pending) {
  if (!error)
    return (
      <Placeholder
        icon={<LoaderCircle className="motion-safe:animate-spin" />}
        title={`Reading ${showing}…`}
      />
    );
  const missing = error instanceof RequestError && error.status === 404;
  return (
    <Placeholder
      icon={missing ? <SearchX /> : <Unplug />}
      title={missing ? 'Not found' : `${showing} cannot be shown`}
    >
      <p role="alert" className="wrap-anywhere">
        {error.message}
      </p>
      {missing ? (
        <Link href="/start" className="text-link">
          See what can be opened
        </Link>
      ) : (
        <Button onClick={retry}>Try again</Button>
      )}
    </Placeholder>
  );
}

/** The dashboard before its report has come. */
export function PendingDashboard(pending: Pending) {
  return (
    <div className={PAGE}>
      <TopBar showing={pending.showing}>
        <span className="ml-auto" />
        <AddEvidence />
      </TopBar>
      <main className="flex flex-1 bg-ground">
        <Reason {...pending} />
      </main>
    </div>
  );
}
