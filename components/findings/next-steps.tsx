'use client';

import { useDestination, useEvidenceTab, withDataDir } from '@/components/evidence/destination';
import { useReport } from '@/components/report/report-context';
import { Command } from '@/components/ui/command';
import { Card } from '@/components/ui/section';
import { list } from '@/lib/util/words';

export function NextSteps() {
  const { next } = useReport();
  const { cluster } = useDestination();
  const [, setTab] = useEvidenceTab();
  if (next.length === 0) return null;
  return (
    <Card title="What to run next">
      <ol aria-label="What to run next" className="space-y-3 text-[13px] wrap-anywhere">
        {next.map(({ command, on, why }) => (
          <li key={`${on.join()} ${command}`} className="space-y-1">
            <p>{why}</p>
            {on.length > 0 && <p className="text-xs text-muted">Run on {list(on, 8)}</p>}
            <Command text={withDataDir(command, cluster)} />
          </li>
        ))}
      </ol>
      <button type="button" className="text-link text-[13px]" onClick={() => void setTab('paste')}>
        Paste the output
      </button>
    </Card>
  );
}
