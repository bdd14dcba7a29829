'use client';

import { ArrowLeft, ChevronLeft, ChevronRight } from 'lucide-react';
import { parseAsInteger, parseAsString, useQueryStates } from 'nuqs';
import { useEffect, useMemo, useRef } from 'react';
import { bandsOf, openCell, type Band, type Page } from './bands';
import { MatrixLegend } from './cell-face';
import { MatrixGrid } from './matrix-grid';
import { useReport } from '@/components/report/report-context';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/section';

const OPENED = {
  rows: parseAsString,
  columns: parseAsString,
  rowPage: parseAsInteger.withDefault(1),
  columnPage: parseAsInteger.withDefault(1),
};

function Pager({ of, page, onTurn }: { of: string; page: Page; onTurn: (number: number) => void }) {
  const { number, total } = page;
  if (total === 1) return null;
  return (
    <span className="flex items-center gap-1.5">
      <Button aria-label={`Previous ${of}`} disabled={number === 1} onClick={() => onTurn(number - 1)}>
        <ChevronLeft />
      </Button>
      {of}: page {number} of {total}
      <Button aria-label={`Next ${of}`} disabled={number === total} onClick={() => onTurn(number + 1)}>
        <ChevronRight />
      </Button>
    </span>
  );
}

export function Matrix() {
  const report = useReport();
  const [{ rows, columns, rowPage, columnPage }, setOpened] = useQueryStates(OPENED, { history: 'push' });
  const bands = useMemo(() => bandsOf(report), [report]);
  const [from, to] = [rows, columns].map((id) => bands.find((band) => band.id === id));
  const opened = useMemo(
    () => from && to && openCell(report, [from, to], [rowPage, columnPage]),
    [report, from, to, rowPage, columnPage],
  );

  // Opening or closing a group removes the button that did it, and with it the keyboard's place.
  const grid = useRef<HTMLDivElement>(null);
  const keepsFocus = useRef(false);
  useEffect(() => {
    if (keepsFocus.current) grid.current?.querySelector<HTMLElement>('[tabindex="0"]')?.focus();
    keepsFocus.current = false;
  }, [rows, columns]);

  function open(row?: Band, column?: Band) {
    keepsFocus.current = true;
    void setOpened({ rows: row?.id ?? null, columns: column?.id ?? null, rowPage: null, columnPage: null });
  }

  const isGrouped = !opened && bands.some(({ nodes }) => nodes.length > 1);
  return (
    <Card
      title={from && to ? `From ${from.label} to ${to.label}` : 'Source by destination'}
      aside={isGrouped && 'By group, with nodes at fault on their own. A cell opens to its nodes.'}
    >
      {opened && (
        <div className="flex flex-wrap items-center gap-x-5 gap-y-2 text-xs">
          <Button onClick={() => open()}>
            <ArrowLeft /> All groups
          </Button>
          <Pager
            of="sources"
            page={opened.rows}
            onTurn={(page) => void setOpened({ rowPage: page, columnPage: null })}
          />
          <Pager
            of="destinations"
            page={opened.columns}
            onTurn={(page) => void setOpened({ columnPage: page })}
          />
        </div>
      )}
      <div ref={grid} key={`${rows} ${columns}`}>
        <MatrixGrid
          rows={opened?.rows.bands ?? bands}
          columns={opened?.columns.bands ?? bands}
          onOpen={open}
        />
      </div>
      <MatrixLegend />
    </Card>
  );
}
