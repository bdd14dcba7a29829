import type { ReactNode } from 'react';
import { CheckLink } from './check-link';
import { useCheckTitles, useReport } from '@/components/report/report-context';
import { Command } from '@/components/ui/command';
import { Notice } from '@/components/ui/notice';
import type { CheckResult } from '@/lib/checks/finding';
import { groupBy } from '@/lib/util/collections';
import { agree, count } from '@/lib/util/words';

function CheckLinks({ results }: { results: CheckResult[] }) {
  const titles = useCheckTitles();
  return (
    <ul className="space-y-0.5 text-xs">
      {results.map(({ id }) => (
        <li key={id}>
          <CheckLink id={id} className="hover:underline">
            {titles.find((check) => check.id === id)?.title ?? id}
          </CheckLink>
        </li>
      ))}
    </ul>
  );
}

function Disclosure({ summary, children }: { summary: string; children: ReactNode }) {
  return (
    <details>
      <summary className="py-0.5 hover:text-ink">{summary}</summary>
      <div className="space-y-3 py-1.5 pl-3.5">{children}</div>
    </details>
  );
}

/** What was checked without a finding, and what could not be. */
export function CheckSummary() {
  const byOutcome = groupBy(useReport().checks, ({ outcome }) => outcome);
  const passed = byOutcome.get('passed');
  const waiting = byOutcome.get('needs-evidence');
  const skipped = byOutcome.get('not-applicable');
  return (
    <div className="px-1 text-[13px] text-muted">
      {byOutcome.get('crashed')?.map(({ id, error }) => (
        <Notice key={id} tone="warning" className="mb-2">
          The check {id} crashed ({error}), so its fault may be unseen. Please report this.
        </Notice>
      ))}
      {passed && (
        <Disclosure summary={`${count(passed.length, 'check')} passed`}>
          <p className="text-xs">None of these faults was found:</p>
          <CheckLinks results={passed} />
        </Disclosure>
      )}
      {waiting && (
        <Disclosure
          summary={`${count(waiting.length, 'check')} ${agree(waiting, 'needs', 'need')} more evidence`}
        >
          {[...groupBy(waiting, ({ needs }) => needs)].map(([command, results]) => (
            <div key={command} className="space-y-1.5">
              <Command text={command} />
              <CheckLinks results={results} />
            </div>
          ))}
        </Disclosure>
      )}
      {skipped && (
        <Disclosure
          summary={`${count(skipped.length, 'check')} ${agree(skipped, 'does', 'do')} not apply here`}
        >
          <CheckLinks results={skipped} />
        </Disclosure>
      )}
    </div>
  );
}
