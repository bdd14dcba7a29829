'use client';

import { useEvidenceTab } from '@/components/evidence/destination';
import { useIsLoggedIn } from '@/components/findings/check-link';
import { Age } from '@/components/ui/age';
import type { ReportNode } from '@/lib/report/report';

function Taken({ hostEvidence }: Pick<ReportNode, 'hostEvidence'>) {
  if (!hostEvidence) return 'Nothing was read on this host itself.';
  if (!hostEvidence.time) return 'Only pasted output is known from this host.';
  return (
    <>
      Evidence from this host was taken <Age time={hostEvidence.time} />.
    </>
  );
}

export function HostEvidence({ node: { hostEvidence } }: { node: ReportNode }) {
  const [, setTab] = useEvidenceTab();
  const isLoggedIn = useIsLoggedIn();
  return (
    <p className="rounded-lg bg-inset px-2.5 py-1.5 text-xs text-muted">
      <Taken hostEvidence={hostEvidence} />{' '}
      {isLoggedIn && (
        <button type="button" className="text-link text-ink" onClick={() => void setTab('collect')}>
          {hostEvidence?.time ? 'Collect again' : 'Get a host report'}
        </button>
      )}
    </p>
  );
}
