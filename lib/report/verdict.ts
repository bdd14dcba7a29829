import type { Finding } from '@/lib/checks/finding';
import { agree, count, formatNumber, list } from '@/lib/util/words';
import type { Report, Verdict } from './report';

type Judged = Pick<Report, 'nodes' | 'findings' | 'sources' | 'checks'>;

export type BriefFinding = Pick<
  Finding,
  'id' | 'check' | 'severity' | 'title' | 'nodes' | 'causedBy' | 'muted'
>;

/** The little of a report that decides its verdict, unless it has nothing to remark on. */
export interface Gist {
  machines: number;
  findings: BriefFinding[];
  /** Those that were not fully read. */
  sources: Pick<Report['sources'][number], 'label' | 'state'>[];
}

export const gistOf = ({ nodes, findings, sources }: Judged): Gist => ({
  machines: nodes.length,
  findings: findings.map(({ id, check, severity, title, nodes: named, causedBy, muted }) => ({
    id,
    check,
    severity,
    title,
    nodes: named,
    causedBy,
    muted,
  })),
  sources: sources.flatMap(({ label, state }) => (state === 'ok' ? [] : { label, state })),
});

function alarmed({ machines, findings }: Gist, badged: string[]): Verdict | undefined {
  const causes = findings.filter(
    ({ causedBy, severity, muted }) => causedBy === null && severity !== 'info' && !muted,
  );
  const [first] = causes;
  if (!first) return undefined;
  const level = first.severity === 'error' ? 'error' : 'warning';
  // A fault of the whole cluster is no matter of how many nodes.
  if (first.nodes.length === 0 || machines === 1) return { level, text: first.title };
  const named = new Set(causes.flatMap((cause) => (cause.severity === level ? cause.nodes : [])));
  // A node on which the finding is muted has no badge.
  const blamed = badged.filter((name) => named.has(name));
  const share = `${formatNumber(blamed.length)} of ${count(machines, 'node')}`;
  const state =
    level === 'error'
      ? agree(blamed, 'needs a fix', 'need a fix')
      : agree(blamed, 'has a warning', 'have a warning');
  return { level, text: `${share} ${state}` };
}

function unread({ machines, sources }: Gist): Verdict | undefined {
  const failed = sources.filter(({ state }) => state === 'failed');
  const partial = sources.filter(({ state }) => state === 'partial');
  const labels = (some: typeof sources) => list(some.map(({ label }) => label));
  if (failed.length > 0) return { level: 'unknown', text: `${labels(failed)} could not be read` };
  if (partial.length > 0)
    return { level: 'unknown', text: `No fault found, but ${labels(partial)} could be read only in part` };
  return machines === 0 ? { level: 'unknown', text: 'The evidence shows no nodes' } : undefined;
}

function silenced({ findings }: Gist): Verdict | undefined {
  const muted = findings.filter((finding) => finding.muted && finding.causedBy === null);
  if (muted.length === 0) return undefined;
  return { level: 'ok', text: `No fault found, apart from ${count(muted.length, 'muted finding')}` };
}

function quiet({ nodes, checks }: Judged): Verdict {
  const having = (outcome: string) => checks.filter((check) => check.outcome === outcome).length;
  // The API alone decides about half of the checks, and that is an ordinary read.
  if (having('needs-evidence') > 2 * having('passed'))
    return { level: 'ok', text: 'No fault found in this evidence, though most checks need more' };
  const starting = nodes.filter(({ status }) => status === 'starting');
  const text = `No fault found on ${count(nodes.length, 'node')}`;
  if (starting.length === 0) return { level: 'ok', text };
  return { level: 'ok', text: `${text}; ${starting.length} ${agree(starting, 'is', 'are')} still starting` };
}

/** `badged` names the machines that have a badge. */
export const remarkOn = (gist: Gist, badged: string[]): Verdict | undefined =>
  alarmed(gist, badged) ?? unread(gist) ?? silenced(gist);

export function verdictOf(report: Judged): Verdict {
  const badged = report.nodes.flatMap(({ name, badge }) => (badge ? name : []));
  return remarkOn(gistOf(report), badged) ?? quiet(report);
}
