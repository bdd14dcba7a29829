import { addEndpoint, alarmsIn, answerLines, markAskedAll, MEMBER_ID } from './endpoints';
import { boxTablesIn, inAscii, type BoxRow } from '@/lib/parse/cluster/box-table';
import type { Format } from '@/lib/parse/format';
import type { Line } from '@/lib/parse/transcript/section';

const SIMPLE_ROW = /^\|? *\S{1,300}(?:,| +\|) +[\da-f]{10,16}(?:,| \|) +\d\.\d+\.\d+/;
const SIZE = /^(\d+(?:\.\d+)?) ?([kMG]?)B$/;
const UNITS = ['', 'k', 'M', 'G'];

/** etcdctl rounds sizes, in powers of ten. */
function bytesIn(cell: string): number | undefined {
  const [, amount, unit = ''] = SIZE.exec(cell) ?? [];
  return amount ? Math.round(Number(amount) * 1000 ** UNITS.indexOf(unit)) : undefined;
}

/** Each release adds columns, but keeps the sizes, and the first truth value, in their order. */
function statusOf(cells: string[], lines: Line[]) {
  const [endpoint = '', memberId = '', version] = cells;
  const [dbSize, dbSizeInUse, quota] = cells.flatMap((cell) => bytesIn(cell) ?? []);
  const leads = cells.findIndex((cell) => /^(true|false)$/.test(cell));
  const term = cells.slice(leads).find((cell) => /^\d+$/.test(cell));
  const learner = cells[leads + 1] === 'true' || undefined;
  const fact = { endpoint, memberId, version, dbSize, dbSizeInUse, quota: quota || undefined, learner };
  return { fact, isLeader: cells[leads] === 'true', term, errors: cells.slice(leads).join(' '), lines };
}

export const endpointStatus: Format = {
  name: 'etcdctl endpoint status',
  read(section, found) {
    const lines = answerLines(section, found).map(inAscii);
    if (!lines.some(({ text }) => SIMPLE_ROW.test(text.trimStart()))) return;
    const boxed = boxTablesIn(lines, (headings) => headings.includes('IS LEADER'));
    const inBox = new Set([...boxed.damaged, ...boxed.rows.flatMap((row: BoxRow) => row.lines)]);
    const loose = lines.filter((line) => !inBox.has(line) && SIMPLE_ROW.test(line.text.trimStart()));
    const rows = [
      ...boxed.rows.map((row) => statusOf([...row.cells.values()], row.lines)),
      ...loose.map((line) =>
        statusOf(
          line.text
            .replace(/^\s*\|/, '')
            .split(/[,|]/)
            .map((cell) => cell.trim()),
          [line],
        ),
      ),
    ].filter(({ fact }) => MEMBER_ID.test(fact.memberId));
    found.use(boxed.frame);
    for (const line of boxed.damaged) found.problem("an endpoint's row is cut short", line);
    markAskedAll(section, found);
    const leaders = new Map(
      rows.filter(({ isLeader }) => isLeader).map(({ term, fact }) => [term, fact.memberId]),
    );
    for (const { fact, isLeader, term, errors, lines: at } of rows) {
      const followed = errors.includes('no leader') ? null : leaders.get(term);
      const leaderless = followed === null || undefined;
      addEndpoint(section, found, { ...fact, leaderId: isLeader ? fact.memberId : followed, leaderless }, at);
      for (const alarm of alarmsIn(errors)) found.add('etcdAlarm', alarm, at);
    }
  },
};
