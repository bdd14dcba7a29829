'use client';

import clsx from 'clsx';
import { useMemo, useState, type KeyboardEvent } from 'react';
import type { Band } from './bands';
import { CellFace, fillOf } from './cell-face';
import { cellOf, pingsInWords, tallyInWords, type Cell } from './cells';
import { useReport } from '@/components/report/report-context';
import { useSelection } from '@/components/report/view-state';
import { only } from '@/lib/util/collections';
import { count } from '@/lib/util/words';

/** With more columns, a cell has no room for words. */
const MOST_ROOMY = 10;
const LONGEST_LEVEL_LABEL = 14;

/** Rows and columns to move by. */
const MOVES: Partial<Record<string, [number, number]>> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  Home: [0, -Infinity],
  End: [0, Infinity],
  PageUp: [-Infinity, 0],
  PageDown: [Infinity, 0],
};

const within = (index: number, { length }: Band[]) => Math.min(Math.max(index, 0), length - 1);

const nameOf = ({ nodes, label }: Band) => only(nodes)?.name ?? label;

function describe(cell: Cell, row: Band, column: Band): string {
  if (cell.kind === 'self') return cell.name;
  const ends = `${nameOf(row)} to ${nameOf(column)}`;
  if (cell.kind === 'unlinked') return `${ends}: no link`;
  if (cell.kind === 'group') return `${ends}: ${tallyInWords(cell.tally) || 'no links'}`;
  const { state, lost } = cell.link;
  const detail = lost ? `lost from ${lost.from} to ${lost.to}` : cell.pings && pingsInWords(cell.pings);
  return `${ends}: ${state}${detail ? `, ${detail}` : ''}`;
}

function Heading({ band }: { band: Band }) {
  return (
    <>
      <span className="block truncate">{band.label}</span>
      {band.nodes.length > 1 && (
        <span className="block font-normal text-muted">{count(band.nodes.length, 'node')}</span>
      )}
    </>
  );
}

function ColumnHeadings({ columns, roomy }: { columns: Band[]; roomy: boolean }) {
  const level = roomy && columns.every(({ label }) => label.length <= LONGEST_LEVEL_LABEL);
  return (
    <tr className="align-bottom">
      <td className="sticky left-0 bg-surface pr-2 pb-1 text-right whitespace-nowrap text-muted">
        from ↓ to →
      </td>
      {columns.map((band) => (
        <th key={band.id} scope="col" title={nameOf(band)} className="pb-1 font-medium whitespace-nowrap">
          <div className={level ? 'px-1' : 'inline-block rotate-180 text-left [writing-mode:vertical-rl]'}>
            <Heading band={band} />
          </div>
        </th>
      ))}
    </tr>
  );
}

interface Props {
  rows: Band[];
  columns: Band[];
  onOpen: (row: Band, column: Band) => void;
}

/** One tab stop, with the arrow keys inside it. */
export function MatrixGrid({ rows, columns, onOpen }: Props) {
  const report = useReport();
  const { node, peer, select } = useSelection();
  const [[lastY, lastX], setFocused] = useState([0, 0]);
  const [atY, atX] = [within(lastY, rows), within(lastX, columns)];
  const roomy = columns.length <= MOST_ROOMY;
  const lines = useMemo(
    () =>
      rows.map((row) => ({
        row,
        cells: columns.map((column) => ({ column, cell: cellOf(report, row, column) })),
      })),
    [report, rows, columns],
  );

  function move(event: KeyboardEvent<HTMLTableSectionElement>) {
    const step = MOVES[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    const line = event.currentTarget.rows[within(atY + step[0], rows)];
    line?.querySelectorAll('button')[within(atX + step[1], columns)]?.focus();
  }

  function press(cell: Cell, row: Band, column: Band) {
    if (cell.kind === 'group') onOpen(row, column);
    else if (cell.kind === 'self') select.node(cell.name);
    else select.link(nameOf(row), nameOf(column));
  }

  return (
    <div className="scroll-pl-32 overflow-x-auto pb-1">
      <table
        role="grid"
        aria-label="Links, source by destination"
        className="border-separate border-spacing-0.5 text-xs"
      >
        <thead>
          <ColumnHeadings columns={columns} roomy={roomy} />
        </thead>
        <tbody onKeyDown={move}>
          {lines.map(({ row, cells }, y) => (
            <tr key={row.id}>
              <th
                scope="row"
                title={nameOf(row)}
                className="sticky left-0 max-w-28 bg-surface pr-2 text-right font-medium whitespace-nowrap sm:max-w-48"
              >
                <Heading band={row} />
              </th>
              {cells.map(({ column, cell }, x) => (
                <td
                  key={column.id}
                  aria-selected={cell.kind === 'pair' && cell.from === node && cell.to === peer}
                  className={clsx('group p-0', roomy ? 'w-28' : 'w-16')}
                >
                  <button
                    type="button"
                    tabIndex={y === atY && x === atX ? 0 : -1}
                    title={describe(cell, row, column)}
                    aria-label={describe(cell, row, column)}
                    onFocus={() => setFocused([y, x])}
                    onClick={() => press(cell, row, column)}
                    className={clsx(
                      'flex w-full flex-col items-center justify-center rounded font-medium whitespace-nowrap tabular-nums ring-ink group-aria-selected:ring-2 hover:ring-1',
                      roomy
                        ? 'h-14 min-w-19 px-1 text-[11px] leading-3.5'
                        : 'h-8 min-w-9 text-[10px] leading-3',
                      fillOf(cell),
                    )}
                  >
                    <CellFace cell={cell} roomy={roomy} />
                  </button>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
