import type { Line } from '@/lib/parse/transcript/section';

export interface BoxRow {
  /** By their column's heading. */
  cells: Map<string, string>;
  lines: Line[];
}

const TALLEST_ROW = 50;

/** etcdctl draws with box characters from 3.7, and with ASCII before. */
export const inAscii = (line: Line): Line =>
  /[─│]/.test(line.text)
    ? {
        ...line,
        text: line.text
          .replaceAll('│', '|')
          .replaceAll('─', '-')
          .replace(/[┌┬┐├┼┤└┴┘]/g, '+'),
      }
    : line;

const isBorder = (text: string) => /^[+|][-+|]+$/.test(text);

const cellsIn = (text: string) =>
  text
    .replace(/^\||\|$/g, '')
    .split('|')
    .map((cell) => cell.trim());

/**
 * The rows of the boxed tables that etcdctl and calicoctl draw, where `isWanted` accepts the headings.
 * A row whose first cell is empty continues the one above. `frame` is the headings and the borders.
 */
export function boxTablesIn(lines: Line[], isWanted: (headings: string[]) => boolean) {
  const [rows, frame, damaged]: [BoxRow[], Line[], Line[]] = [[], [], []];
  let headings: string[] | undefined;
  let border: Line | undefined;
  for (const line of lines) {
    const text = inAscii(line).text.trim();
    if (isBorder(text)) {
      border = line;
      if (headings) frame.push(line);
    }
    if (!text.startsWith('|') || isBorder(text)) continue;
    const cells = cellsIn(text);
    const above = cells[0] === '' ? rows.at(-1) : undefined;
    if (cells.length > 1 && cells.every((cell) => /^[A-Z][A-Z\d -]+$/.test(cell))) {
      headings = isWanted(cells) ? cells : undefined;
      if (headings) frame.push(line, ...(border ? [border] : []));
    } else if (!headings) continue;
    else if (cells.length !== headings.length || (above?.lines.length ?? 0) > TALLEST_ROW) damaged.push(line);
    else if (above) {
      above.lines.push(line);
      headings.forEach((heading, at) =>
        above.cells.set(heading, [above.cells.get(heading), cells[at]].filter(Boolean).join(' ')),
      );
    } else
      rows.push({ cells: new Map(headings.map((heading, at) => [heading, cells[at] ?? ''])), lines: [line] });
  }
  return { rows, frame, damaged };
}
