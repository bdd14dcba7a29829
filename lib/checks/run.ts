import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, unique } from '@/lib/util/collections';
import { compareNames } from '@/lib/util/words';
import { NOT_APPLICABLE, type Check, type Outcome, type Problem } from './check';
import type { CheckResult, Finding, Fix, Quote } from './finding';
import { inCommonOn } from './in-common';
import { rank } from './rank';

const MOST_ROWS = 8;
const MOST_QUOTES = 6;

interface Raised {
  finding: Finding;
  affects: Set<string> | 'all';
}

const explains = ({ finding, affects }: Raised, nodes: readonly string[]) =>
  finding.severity !== 'info' &&
  (affects === 'all' || (affects.size > 0 && nodes.every((name) => affects.has(name))));

/** Keeps the ends of a long list: checks put what was seen first, and what was expected last. */
const shorten = <T>(items: T[], most: number): T[] =>
  items.length > most ? [...items.slice(0, most - 2), ...items.slice(-2)] : items;

/** One line can prove a problem in several ways. */
const distinct = (quotes: Quote[]): Quote[] => [
  ...new Map(quotes.map((quote) => [`${quote.subject}\n${quote.text}`, quote])).values(),
];

/** The stand-in for a host's name is no name, and takes an article. */
const withArticle = (title: string): string =>
  title.replaceAll(UNNAMED_HOST, (name, at) => `${at === 0 ? 'An' : 'an'} ${name}`);

/** Nothing harmful is done on a guess. */
export function settledFirst({ settle, fix }: Pick<Problem, 'settle' | 'fix'>): Fix {
  if (!settle || !fix.steps.some(({ harm }) => harm)) return fix;
  const text = `${settle.text} Go on only if that proves this finding right.`;
  return { ...fix, steps: [{ ...settle, text, settles: true }, ...fix.steps] };
}

function raise(check: Check, problem: Problem, causes: Raised[]): Raised {
  const nodes = unique(problem.nodes.map(({ name }) => name)).sort(compareNames);
  const affected = problem.affects ?? (nodes.length > 0 ? problem.nodes : 'all');
  const { causedBy = causes.find((cause) => explains(cause, nodes))?.finding.id ?? null } = problem;
  return {
    affects: affected === 'all' ? affected : new Set(affected.map(({ name }) => name)),
    finding: {
      id: `${check.id}:${problem.subject ?? nodes[0] ?? 'cluster'}`,
      check: check.id,
      severity: problem.severity,
      nodes,
      causedBy,
      title: withArticle(problem.title),
      effect: problem.effect,
      symptom: problem.namesCause ? undefined : check.symptom,
      certainty: problem.settle ? 'likely' : 'certain',
      settle: problem.settle,
      compared: shorten(problem.compared ?? [], MOST_ROWS),
      evidence: shorten(distinct(problem.evidence), MOST_QUOTES),
      fix: settledFirst(problem),
      links: problem.links ?? [],
      reading: check.reading,
    },
  };
}

/** One check may raise two problems of different kinds about one subject. */
function numberRepeatedIds(raised: Raised[]): void {
  for (const [, ...repeats] of groupBy(raised, ({ finding }) => finding.id).values()) {
    repeats.forEach(({ finding }, index) => (finding.id += `:${index + 2}`));
  }
}

function resultOf(id: string, outcome: Outcome): CheckResult {
  if (outcome === NOT_APPLICABLE) return { id, outcome };
  if ('needs' in outcome) return { id, outcome: 'needs-evidence', needs: outcome.needs };
  return { id, outcome: outcome.length > 0 ? 'failed' : 'passed' };
}

/** Runs each check after those that can explain it. Among equals, `checks` gives the order of findings. */
export function runChecks(
  checks: Check[],
  topology: Topology,
): { findings: Finding[]; results: CheckResult[] } {
  const done = new Map<Check, { raised: Raised[]; result: CheckResult }>();

  function run(check: Check) {
    const earlier = done.get(check);
    if (earlier) return earlier;
    const explainers = (check.explainedBy ?? []).flatMap((id) => checks.filter((other) => other.id === id));
    const causes: Raised[] = explainers.flatMap((explainer) => run(explainer).raised);
    const causeOn = ({ name }: { name: string }) => causes.find((cause) => explains(cause, [name])) ?? 'none';
    const outcome = check.run(topology, {
      causes: causes.map(({ finding }) => finding).filter(({ severity }) => severity !== 'info'),
      byCause: (machines) => [...groupBy(machines, causeOn).values()],
      isExplained: (machine) => causeOn(machine) !== 'none',
    });
    const raised = Array.isArray(outcome) ? outcome.map((problem) => raise(check, problem, causes)) : [];
    numberRepeatedIds(raised);
    const ran = { raised, result: resultOf(check.id, outcome) };
    done.set(check, ran);
    return ran;
  }

  const ran = checks.map(run);
  const inCommon = inCommonOn(topology);
  const findings = ran.flatMap(({ raised }) =>
    raised.map(({ finding }) => ({ ...finding, inCommon: inCommon(finding.nodes) })),
  );
  return {
    findings: rank(findings),
    results: ran.map(({ result }) => result),
  };
}
