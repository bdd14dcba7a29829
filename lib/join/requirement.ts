import type { Problem } from '@/lib/checks/check';
import type { Finding } from '@/lib/checks/finding';
import { settledFirst } from '@/lib/analysis/run';
import { isNonEmpty, type NonEmpty } from '@/lib/util/collections';
import type { Requirement } from './types';

/** How a requirement stands. */
export type Verdict = Omit<Requirement, 'id' | 'title'>;

export const met = (detail: string): Verdict => ({ state: 'met', detail, findings: [] });

export const unknown = (detail: string): Verdict => ({ state: 'unknown', detail, findings: [] });

const verdictOn = (findings: NonEmpty<Finding>): Verdict => ({
  state: findings[0].severity === 'error' ? 'failed' : 'warning',
  detail: `${findings[0].title}.`,
  findings,
});

/** Errors fail it, and come first. Without errors or warnings it is `otherwise`. */
export function judge(all: Finding[], otherwise: Verdict): Verdict {
  const findings = ['error', 'warning'].flatMap((level) => all.filter(({ severity }) => severity === level));
  return isNonEmpty(findings) ? verdictOn(findings) : otherwise;
}

type Obstacle = Omit<Problem, 'nodes' | 'evidence'> & Partial<Pick<Problem, 'nodes' | 'evidence'>>;

/** A finding that holds only because a host is about to join. Where no check's id fits, `check` starts with "join-". */
export function obstacle(check: Finding['check'], problem: Obstacle): Finding {
  const { severity, title, effect, settle, compared = [], evidence = [] } = problem;
  const nodes = problem.nodes?.map(({ name }) => name) ?? [];
  const id = `${check}:${problem.subject ?? nodes[0] ?? 'cluster'}`;
  const certainty = settle ? 'likely' : 'certain';
  return {
    id,
    check,
    severity,
    nodes,
    causedBy: null,
    title,
    effect,
    certainty,
    settle,
    compared,
    evidence,
    fix: settledFirst(problem),
    links: [],
  };
}

export const unmet = (check: Finding['check'], problem: Obstacle): Verdict =>
  verdictOn([obstacle(check, problem)]);

export const ofChecks = (findings: Finding[], ...checks: Finding['check'][]): Finding[] =>
  findings.filter(({ check }) => checks.includes(check));

/** For what a running cluster lives with, and a join does not. */
export const asError = (finding: Finding): Finding => ({ ...finding, severity: 'error' });

export const asWarning = (finding: Finding): Finding =>
  finding.severity === 'error' ? { ...finding, severity: 'warning' } : finding;
