import type { SourceProblem } from '@/lib/evidence/evidence';
import { groupBy } from '@/lib/util/collections';
import { count, list } from '@/lib/util/words';

const MOST_MALFORMED = 20;

/** Joins problems that say the same, and cuts short a long run of malformed objects. */
export function fewProblems(problems: readonly SourceProblem[]): SourceProblem[] {
  const distinct = [...groupBy(problems, ({ message }) => message).values()].map((same) => {
    const subjects = new Set(same.flatMap(({ subject }) => subject ?? []));
    return subjects.size > 1 ? { ...same[0], subject: list([...subjects]) } : same[0];
  });
  const others = distinct.filter(({ code }) => code !== 'malformed');
  const malformed = distinct.filter(({ code }) => code === 'malformed');
  if (malformed.length <= MOST_MALFORMED) return [...others, ...malformed];
  const message = `${count(malformed.length - MOST_MALFORMED, 'more value')} cannot be read.`;
  return [...others, ...malformed.slice(0, MOST_MALFORMED), { code: 'malformed', message }];
}
