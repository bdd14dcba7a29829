import { printable, printableLines } from '@/lib/report/printable';
import { groupBy } from '@/lib/util/collections';
import type { Hop, Trace } from './trace';
import { askedOn, LEG_TITLES, placeOf } from './words';

const MARKS: Record<Hop['state'], string> = { passes: 'ok', fails: 'FAILS', unknown: 'unknown' };
const INDENT = ' '.repeat(11);

function detailsOf(trace: Trace, hop: Hop): string[] {
  const quotes = hop.evidence.flatMap(({ subject, text }) =>
    printableLines(text).map((line) => `${subject} | ${line}`),
  );
  return [
    ...quotes,
    ...(hop.finding ? [`The fix: see the finding ${hop.finding} in plumbline diagnose.`] : []),
    ...(hop.needs ? [`To decide, on ${askedOn(trace, hop)}: ${hop.needs}`] : []),
  ];
}

function linesOf(trace: Trace, hop: Hop): string[] {
  const details = hop.state === 'passes' ? [] : detailsOf(trace, hop);
  return [
    `  ${MARKS[hop.state]}`.padEnd(INDENT.length) + `${hop.step}, ${placeOf(hop)}: ${hop.text}`,
    ...details.map((line) => INDENT + line),
  ];
}

export function renderTrace(trace: Trace): string {
  const legs = [...groupBy(trace.hops, ({ leg }) => leg)].flatMap(([leg, hops]) => [
    '',
    LEG_TITLES[leg],
    ...hops.flatMap((hop) => linesOf(trace, hop)),
  ]);
  return `${[trace.verdict.text, trace.meaning, ...legs].map(printable).join('\n')}\n`;
}
