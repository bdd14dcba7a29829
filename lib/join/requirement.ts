import type { Problem } from '@/lib/checks/check';
import type { Finding } from '@/lib/checks/finding';
import { settledFirst } from '@/lib/analysis/run';
import { isNonEmpty } from '@/lib/util/collections';
import type { Requirement } from './types';

/** How a requirement stands. */
export type Verdict = Omit<Requirement, 'id' | 'title'>;

export const met = (detail: string): Verdict => ({ state: 'met', detail, findings: [] });

export const unknown = (detail: string): Verdict => ({ state: 'unknown', detail, findings: [] });

/** Errors fail it, and come first. Without errors or warnings it is `otherwise`. */
export function judge(all: Finding[], otherwise: Verdict): Verdict {
  const errors = all.filter(({ severity }) => severity === 'error');
  const findings = [...errors, ...all.filter(({ severity }) => severity === 'warning')];
  if (!isNonEmpty(findings)) return otherwise;
  return { state: errors.length > 0 ? 'failed' : 'warning', detail: `${findings[0].title}.`, findings };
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

export function unmet(check: Finding['check'], problem: Obstacle): Verdict {
  const state = problem.severity === 'error' ? 'failed' : 'warning';
  return { state, detail: `${problem.title}.`, findings: [obstacle(check, problem)] };
}

export const ofChecks = (findings: Finding[], ...checks: Finding['check'][]): Finding[] =>
  findings.filter(({ check }) => checks.includes(check));

/** For what a running cluster lives with, and a join does not. */
export const asError = (finding: Finding): Finding => ({ ...finding, severity: 'error' });

export const asWarning = (finding: Finding): Finding =>
  finding.severity === 'error' ? { ...finding, severity: 'warning' } : finding;
