import type { Observation, SourcePart, SourceProblem } from '@/lib/evidence/evidence';

export interface TextReading {
  observations: Observation[];
  problems: SourceProblem[];
  parts: SourcePart[];
}

/** Makes the lines of an unwrapped text point at the user's file again. */
export function renumbered({ observations, problems, parts }: TextReading, numbers: number[]): TextReading {
  const inFile = (line: number) => numbers[line - 1] ?? line;
  // A fact's rules and flows have lines of their own.
  const moved = <T>(placed: T): T => {
    const copy = structuredClone(placed);
    const seen = new Set<object>();
    const visit = (value: unknown): void => {
      if (typeof value !== 'object' || value === null || seen.has(value)) return;
      seen.add(value);
      if ('line' in value && typeof value.line === 'number') value.line = inFile(value.line);
      Object.values(value).forEach(visit);
    };
    visit(copy);
    return copy;
  };
  return {
    observations: moved(observations),
    problems: problems.map((problem) => ({
      ...problem,
      message: problem.message.replace(/(?<=, line )\d+/, (line) => String(inFile(Number(line)))),
    })),
    parts: parts.map((part) => ({
      ...moved(part),
      unread: part.unread.map(([from, to]) => [inFile(from), inFile(to)]),
    })),
  };
}
