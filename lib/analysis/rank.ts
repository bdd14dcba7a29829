import { groupBy } from '@/lib/util/collections';
import type { Finding, Severity } from '@/lib/checks/finding';

const SEVERITY_ORDER: Severity[] = ['error', 'warning', 'info'];

/** A finding, then everything that it explains. */
interface Story {
  findings: Finding[];
  severity: Severity;
  /** Nothing in it is certain. */
  isGuess: boolean;
  priority: number;
}

/**
 * Puts each cause before its symptoms. A story is as severe as its worst part, and as urgent as
 * its earliest part in `findings`. What is proved comes before a guess.
 */
export function rank(findings: Finding[]): Finding[] {
  const symptomsOf = groupBy(findings, ({ causedBy }) => causedBy);
  const priorities = new Map(findings.map((finding, index) => [finding, index]));
  const byImportance = (a: Story, b: Story) =>
    SEVERITY_ORDER.indexOf(a.severity) - SEVERITY_ORDER.indexOf(b.severity) ||
    Number(a.isGuess) - Number(b.isGuess) ||
    a.priority - b.priority;

  function storyOf(cause: Finding): Story {
    const symptoms = (symptomsOf.get(cause.id) ?? []).map(storyOf).sort(byImportance);
    const severity = symptoms.some((story) => story.severity === 'error') ? 'error' : cause.severity;
    return {
      findings: [{ ...cause, severity }, ...symptoms.flatMap((story) => story.findings)],
      severity,
      isGuess: cause.certainty === 'likely' && symptoms.every((story) => story.isGuess),
      priority: Math.min(priorities.get(cause) ?? 0, ...symptoms.map((story) => story.priority)),
    };
  }

  const stories = findings.filter(({ causedBy }) => causedBy === null).map(storyOf);
  return stories.sort(byImportance).flatMap((story) => story.findings);
}
