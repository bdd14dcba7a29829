import type { Band } from './bands';
import { WORST_FIRST } from '@/components/nodes/link-state';
import { countLinks } from '@/lib/report/link-counts';
import { linkBetween, measurementOf, type Link } from '@/lib/report/links';
import type { Report } from '@/lib/report/report';
import type { PingFigures } from '@/lib/topology/links/link-evidence';
import { isAnswered } from '@/lib/topology/links/measure-outcomes';
import { only } from '@/lib/util/collections';
import { formatNumber } from '@/lib/util/words';

export interface PairCell {
  kind: 'pair';
  from: string;
  to: string;
  link: Link;
  /** Of the source's own probe, unless the other end's overrules it. */
  pings: PingFigures | undefined;
}

/** How many links are in each state, the worst first. A state that has none is left out. */
export type Tally = { state: Link['state']; links: number }[];

export type Cell =
  PairCell | { kind: 'group'; tally: Tally } | { kind: 'self'; name: string } | { kind: 'unlinked' };

export function tallyOf(report: Report, rows: Band['nodes'], columns: Band['nodes']): Tally {
  const counts = countLinks(report, rows, columns);
  return WORST_FIRST.map((state) => ({ state, links: counts[state] })).filter(({ links }) => links > 0);
}

function pingsBehind(report: Report, { state }: Link, from: string, to: string): PingFigures | undefined {
  const own = measurementOf(report, from, to);
  // A ping is a round trip, so the one that overrules the source's own speaks for it.
  const isOverruled =
    own?.outcome === 'contradicted' || (own && state === 'measured' && own.outcome !== 'passed');
  const probe = isOverruled ? measurementOf(report, to, from) : own;
  if (state === 'measured' || state === 'agrees')
    return [probe?.overlay, probe?.fullSize, probe?.underlay].find(isAnswered);
  // The small pings pass where only large packets are lost.
  return probe?.outcome === 'full-size-lost' ? probe.fullSize : (probe?.overlay ?? probe?.underlay);
}

export function cellOf(report: Report, row: Band, column: Band): Cell {
  const [from, to] = [only(row.nodes), only(column.nodes)];
  if (!from || !to) return { kind: 'group', tally: tallyOf(report, row.nodes, column.nodes) };
  if (from === to) return { kind: 'self', name: from.name };
  const link = linkBetween(report, from, to);
  if (!link) return { kind: 'unlinked' };
  return {
    kind: 'pair',
    from: from.name,
    to: to.name,
    link,
    pings: pingsBehind(report, link, from.name, to.name),
  };
}

export const formatRtt = (ms: number): string =>
  formatNumber(ms < 10 ? Number(ms.toFixed(2)) : Math.round(ms));

export const formatLoss = (loss: number): string => `${Math.round(loss * 100)}%`;

export const tallyInWords = (tally: Tally): string =>
  tally
    .map(
      ({ state, links }) =>
        `${formatNumber(links)} ${state === 'agrees' ? `only ${links === 1 ? 'agrees' : 'agree'}` : state}`,
    )
    .join(', ');

const FAILURES: Record<Exclude<PingFigures['result'], 'answered'>, string> = {
  timeout: 'no answer',
  unreachable: 'unreachable',
  'too-large': 'too large to send',
  'not-run': 'could not be run',
};

export function pingsInWords({ result, loss, rttMs }: PingFigures): string {
  if (result !== 'answered') return FAILURES[result];
  const time = rttMs === undefined ? 'answered' : `${formatRtt(rttMs)} ms`;
  return loss === undefined ? time : `${time}, ${loss > 0 ? `${formatLoss(loss)} lost` : 'no loss'}`;
}
