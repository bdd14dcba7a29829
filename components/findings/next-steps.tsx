'use client';

import { useIsLoggedIn } from './check-link';
import { useDestination, useEvidenceTab, withDataDir } from '@/components/evidence/destination';
import { useReport } from '@/components/report/report-context';
import { Command } from '@/components/ui/command';
import { ForOperators } from '@/components/ui/role';
import { Card } from '@/components/ui/section';
import { list } from '@/lib/util/words';

const collectsIntoCluster = (command: string) => /^plumbline collect .* --into /.test(command);

export function NextSteps() {
  const isLoggedIn = useIsLoggedIn();
  const next = useReport().next.filter(({ command }) => isLoggedIn || !collectsIntoCluster(command));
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
      {isLoggedIn && (
        <ForOperators>
          <button type="button" className="text-link text-[13px]" onClick={() => void setTab('paste')}>
            Paste the output
          </button>
        </ForOperators>
      )}
    </Card>
  );
}
