import type { Evidence, Observation } from '@/lib/evidence/evidence';
import { groupBy } from '@/lib/util/collections';

/** One run of the collector, and all that its report says. */
export interface Run {
  source: string;
  host: string;
  time: string;
  /** Where its report starts in the file. */
  line: number;
  observations: Observation[];
}

const lineOf = ({ origin, facts }: Observation) => origin.line ?? facts[0]?.line ?? 0;

const stampOf = ({ source, time }: { source: string; time: string | null }) => `${time} ${source}`;

/** Only the collector says both which host it ran on and when. In the order of their lines. */
function startsIn(observations: Observation[]): Run[] {
  const starts = observations.flatMap((seen): Run[] => {
    const { source, host, time } = seen.origin;
    const isStart = seen.kind === 'host' && host && time;
    return isStart ? [{ source, host, time, line: lineOf(seen), observations: [] }] : [];
  });
  starts.sort((a, b) => a.line - b.line);
  return [...groupBy(starts, (run) => `${run.host} ${stampOf(run)}`).values()].map(([first]) => first);
}

/** The host reports in some evidence, oldest first, and the observations that belong to none. */
export function splitRuns({ observations }: Evidence): { runs: Run[]; rest: Observation[] } {
  const runs = startsIn(observations);
  const byStamp = groupBy(runs, stampOf);
  const rest: Observation[] = [];
  for (const seen of observations) {
    // Facts about the cluster name no host, and reports that are collected together share their second.
    const candidates = byStamp.get(stampOf(seen.origin));
    const run =
      candidates?.find(({ host }) => host === seen.origin.host) ??
      candidates?.findLast(({ line }) => line <= lineOf(seen)) ??
      candidates?.[0];
    (run?.observations ?? rest).push(seen);
  }
  return { runs: runs.sort((a, b) => a.time.localeCompare(b.time)), rest };
}
