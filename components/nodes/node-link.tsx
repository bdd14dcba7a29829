'use client';

import { useSelection } from '@/components/report/view-state';

/** A machine's name, which opens its panel. */
export function NodeLink({ name }: { name: string }) {
  const { select } = useSelection();
  return (
    <button
      type="button"
      className="text-link text-left font-medium wrap-anywhere"
      onClick={() => select.node(name)}
    >
      {name}
    </button>
  );
}
