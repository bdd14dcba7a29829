'use client';

import { Unplug } from 'lucide-react';
import { useMemo } from 'react';
import { linkedNodes } from './bands';
import { Differences } from './differences';
import { Matrix } from './matrix';
import { Summary } from './summary';
import { useReport } from '@/components/report/report-context';
import { TracePath } from '@/components/trace/trace-path';
import { Placeholder } from '@/components/ui/notice';

export function LinksView() {
  const report = useReport();
  const nodes = useMemo(() => linkedNodes(report), [report]);
  return (
    <div className="space-y-4 p-5">
      {nodes.length > 1 ? (
        <>
          <Summary nodes={nodes} />
          <Matrix />
        </>
      ) : (
        <Placeholder icon={<Unplug />} title="No links to show">
          Nothing that was read puts two nodes on a pod network that Plumbline knows.
        </Placeholder>
      )}
      {report.links && <Differences {...report.links} />}
      <TracePath />
    </div>
  );
}
