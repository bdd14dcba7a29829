'use client';

import { useState, type ReactNode } from 'react';
import { formatNumber } from '@/lib/util/words';

interface Props<T> {
  items: readonly T[];
  most: number;
  className?: string;
  children: (item: T) => ReactNode;
}

/** The first few items, and the rest on request. */
export function CappedList<T>({ items, most, className, children }: Props<T>) {
  const [whole, setWhole] = useState(false);
  const shown = whole ? items : items.slice(0, most);
  return (
    <div className={className}>
      {shown.map(children)}
      {shown.length < items.length && (
        <button
          type="button"
          className="text-link px-1 py-1 text-xs text-muted"
          onClick={() => setWhole(true)}
        >
          Show {formatNumber(items.length - most)} more
        </button>
      )}
    </div>
  );
}
