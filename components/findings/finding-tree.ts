import type { Finding } from '@/lib/checks/finding';

export const symptomsOf = (findings: Finding[], cause: Finding): Finding[] =>
  findings.filter(({ causedBy }) => causedBy === cause.id);

/** The finding itself, then its cause, and so on up to the root. */
export function chainOf(findings: Finding[], finding: Finding): Finding[] {
  const cause = findings.find(({ id }) => id === finding.causedBy);
  return cause ? [finding, ...chainOf(findings, cause)] : [finding];
}

/** Those findings whose cause is not among them. */
export function rootsOf(findings: Finding[]): Finding[] {
  const ids = new Set(findings.map(({ id }) => id));
  return findings.filter(({ causedBy }) => causedBy === null || !ids.has(causedBy));
}

/** The findings that blame a machine, with the causes behind them, in the report's order. */
export function findingsOn(findings: Finding[], name: string): Finding[] {
  const own = findings.filter(({ nodes }) => nodes.includes(name));
  const related = new Set(own.flatMap((finding) => chainOf(findings, finding)));
  return findings.filter((finding) => related.has(finding));
}

export const NONE_OPEN = 'none';

/** The first that is not muted is open until the user opens another, or closes it. */
export const openFindingOf = (findings: Finding[], id: string | null): Finding | undefined =>
  id === NONE_OPEN
    ? undefined
    : (findings.find((finding) => finding.id === id) ?? findings.find(({ muted }) => !muted));
