import { agree, count, formatNumber, list } from '@/lib/util/words';
import type { Report, Verdict } from './report';

type Judged = Pick<Report, 'nodes' | 'findings' | 'sources' | 'checks'>;

function alarmed({ nodes, findings }: Judged): Verdict | undefined {
  const causes = findings.filter(
    ({ causedBy, severity, muted }) => causedBy === null && severity !== 'info' && !muted,
  );
  const [first] = causes;
  if (!first) return undefined;
  const level = first.severity === 'error' ? 'error' : 'warning';
  // A fault of the whole cluster is no matter of how many nodes.
  if (first.nodes.length === 0 || nodes.length === 1) return { level, text: first.title };
  const named = new Set(causes.flatMap((cause) => (cause.severity === level ? cause.nodes : [])));
  // A node on which the finding is muted has no badge.
  const blamed = nodes.filter(({ name, badge }) => badge && named.has(name));
  const share = `${formatNumber(blamed.length)} of ${count(nodes.length, 'node')}`;
  const state =
    level === 'error'
      ? agree(blamed, 'needs a fix', 'need a fix')
      : agree(blamed, 'has a warning', 'have a warning');
  return { level, text: `${share} ${state}` };
}

function unread({ nodes, sources }: Judged): Verdict | undefined {
  const failed = sources.filter(({ state }) => state === 'failed');
  const partial = sources.filter(({ state }) => state === 'partial');
  const labels = (some: typeof sources) => list(some.map(({ label }) => label));
  if (failed.length > 0) return { level: 'unknown', text: `${labels(failed)} could not be read` };
  if (partial.length > 0)
    return { level: 'unknown', text: `No fault found, but ${labels(partial)} could be read only in part` };
  return nodes.length === 0 ? { level: 'unknown', text: 'The evidence shows no nodes' } : undefined;
}

function quiet({ nodes, checks, findings }: Judged): Verdict {
  const muted = findings.filter((finding) => finding.muted && finding.causedBy === null);
  if (muted.length > 0)
    return { level: 'ok', text: `No fault found, apart from ${count(muted.length, 'muted finding')}` };
  const having = (outcome: string) => checks.filter((check) => check.outcome === outcome).length;
  if (having('needs-evidence') > having('passed'))
    return { level: 'ok', text: 'No fault found in this evidence, though most checks need more' };
  const starting = nodes.filter(({ status }) => status === 'starting');
  const text = `No fault found on ${count(nodes.length, 'node')}`;
  if (starting.length === 0) return { level: 'ok', text };
  return { level: 'ok', text: `${text}; ${starting.length} ${agree(starting, 'is', 'are')} still starting` };
}

export const verdictOf = (report: Judged): Verdict => alarmed(report) ?? unread(report) ?? quiet(report);
