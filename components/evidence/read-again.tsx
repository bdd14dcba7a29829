'use client';

import { collectCommand, useAdded, useEvidenceTab, type LiveCluster } from './destination';
import { useReport } from '@/components/report/report-context';
import { Command } from '@/components/ui/command';
import { Section } from '@/components/ui/section';
import type { Quote } from '@/lib/topology/quote';
import { HOST_NAME } from '@/lib/parse/upload-rules';
import { unique } from '@/lib/util/collections';

/** The API, etcd and agents show a repair by themselves. What was added once does not. */
export function ReadAgain({ cluster, quotes }: { cluster: LiveCluster; quotes: Quote[] }) {
  const [, setTab] = useEvidenceTab();
  const addedOnce = new Set(useReport().sources.flatMap(({ id, kind }) => (kind === 'file' ? id : [])));
  for (const { kind, label } of useAdded(cluster.name)) if (kind === 'agent-report') addedOnce.delete(label);
  const origins = quotes.map(({ origin }) => origin).filter(({ source }) => addedOnce.has(source));
  if (origins.length === 0) return null;
  const hosts = unique(origins.flatMap(({ host }) => (host && HOST_NAME.test(host) ? host : [])));
  return (
    <Section title="After the fix">
      <p>
        This rests on evidence that was added, which does not renew itself.{' '}
        <button type="button" className="text-link" onClick={() => void setTab('paste')}>
          Paste new output
        </button>
        {hosts.length > 0 ? ', or run this where the dashboard runs.' : '.'}
      </p>
      {hosts.length > 0 && <Command text={collectCommand(hosts, cluster)} />}
    </Section>
  );
}
