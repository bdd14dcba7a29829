import { ChevronDown } from 'lucide-react';
import Link from 'next/link';
import { joinPath } from '@/components/api/joins';
import { RequestError } from '@/components/api/request';
import { Certainty, FindingDetails } from '@/components/findings/finding-body';
import { Notice } from '@/components/ui/notice';
import { ToneIcon } from '@/components/ui/tone';
import type { Finding } from '@/lib/checks/finding';

function JoinFinding({ finding, open }: { finding: Finding; open: boolean }) {
  return (
    <details open={open} data-finding={finding.check} className="group rounded-xl border wrap-anywhere">
      <summary className="flex gap-2 rounded-xl p-3">
        <ToneIcon tone={finding.severity} className="mt-0.5 size-4" />
        <span className="min-w-0 flex-1">
          <span className="block text-sm font-semibold">{finding.title}</span>
          <span className="mt-0.5 block text-muted">
            {finding.effect} {finding.certainty === 'likely' && <Certainty certainty="likely" />}
          </span>
        </span>
        <ChevronDown className="mt-0.5 size-4 shrink-0 text-muted group-open:rotate-180" />
      </summary>
      <div className="space-y-3.5 px-3 pb-3">
        <FindingDetails finding={finding} />
      </div>
    </details>
  );
}

/** Findings that belong to no report, so they can be neither muted nor found on the map. */
export function JoinFindings({ findings, openFirst = true }: { findings: Finding[]; openFirst?: boolean }) {
  return findings.map((finding, index) => (
    <JoinFinding key={finding.id} finding={finding} open={openFirst && index === 0} />
  ));
}

/** Why a request failed, with the findings that made the server refuse it. */
export function Failure({ error }: { error: Error | null }) {
  if (!error) return null;
  const { findings = [], joinId } = error instanceof RequestError ? error.grounds : {};
  return (
    <>
      <Notice tone="error">
        {error.message}{' '}
        {joinId && (
          <Link href={joinPath(joinId)} prefetch={false} className="text-link font-semibold">
            Open that join
          </Link>
        )}
      </Notice>
      <JoinFindings findings={findings} />
    </>
  );
}
