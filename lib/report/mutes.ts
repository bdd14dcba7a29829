import type { Finding, Muted } from '@/lib/checks/finding';
import { groupBy } from '@/lib/util/collections';
import { badgeOf } from './nodes';
import type { Report } from './report';
import { verdictOf } from './verdict';

/** Silences one check, on one node or in a whole cluster. */
export interface Mute extends Muted {
  check: string;
  node: string | null;
}

const hasEnded = ({ until }: Mute, now: Date) => until !== null && Date.parse(until) <= now.getTime();

/**
 * Mutes apply on reading, so a stored report stays as it was. A finding is muted when its check is muted for the
 * cluster or for all of its nodes, or when its cause is. It stays in the report, after the others.
 */
export function applyMutes<T extends Report>(report: T, mutes: readonly Mute[], now: Date): T {
  const inForce = groupBy(
    mutes.filter((mute) => !hasEnded(mute, now)),
    ({ check }) => check,
  );
  if (!report.findings.some(({ check }) => inForce.has(check))) return report;
  const byId = new Map(report.findings.map((finding) => [finding.id, finding]));

  function muteOn(finding: Finding | undefined, node: string | null): Mute | undefined {
    if (!finding) return undefined;
    const own = inForce.get(finding.check)?.find((mute) => mute.node === null || mute.node === node);
    return own ?? muteOn(byId.get(finding.causedBy ?? ''), node);
  }

  const marked = report.findings.map((finding): Finding => {
    const covering = (finding.nodes.length > 0 ? finding.nodes : [null]).map((node) => muteOn(finding, node));
    const [first] = covering;
    if (!first || covering.includes(undefined)) return finding;
    return { ...finding, muted: { id: first.id, reason: first.reason, until: first.until } };
  });
  // A cause that is muted on its own nodes may still explain a symptom elsewhere, which then stands alone.
  const mutedIds = new Set(marked.flatMap(({ id, muted }) => (muted ? id : [])));
  const loud = marked.flatMap((finding) =>
    finding.muted
      ? []
      : { ...finding, causedBy: mutedIds.has(finding.causedBy ?? '') ? null : finding.causedBy },
  );
  const blame = loud.flatMap((finding) =>
    finding.nodes.flatMap((name) => (muteOn(byId.get(finding.id), name) ? [] : { name, finding })),
  );
  const blamed = groupBy(blame, ({ name }) => name);
  const nodes = report.nodes.map((node) => ({
    ...node,
    badge: badgeOf((blamed.get(node.name) ?? []).map(({ finding }) => finding)),
  }));
  const findings = [...loud, ...marked.filter(({ muted }) => muted)];
  return { ...report, nodes, findings, verdict: verdictOf({ ...report, nodes, findings }) };
}
