'use client';

import { useSearchParams } from 'next/navigation';
import { NuqsAdapter } from 'nuqs/adapters/next/app';
import { useEffect, useLayoutEffect, type ReactNode } from 'react';

/** Queries that were written to the address bar, and that Next has not rendered yet. Oldest first. */
let unrendered: string[] = [];

function noteWritten(query: URLSearchParams): URLSearchParams {
  unrendered.push(query.toString());
  return query;
}

/**
 * Next writes a query to the address bar again once it has rendered it, even over a newer one. On a slow page the
 * next click would build on that older query, and undo the click before it.
 */
function KeepNewestQuery() {
  const rendered = useSearchParams();
  useLayoutEffect(() => {
    const position = unrendered.lastIndexOf(rendered.toString());
    unrendered = position < 0 ? [] : unrendered.slice(position + 1);
    const newest = unrendered.at(-1);
    if (newest !== undefined) history.replaceState(history.state, '', `?${newest}`);
  }, [rendered]);
  useEffect(() => {
    const forget = () => (unrendered = []);
    addEventListener('popstate', forget);
    return () => removeEventListener('popstate', forget);
  }, []);
  return null;
}

/** Views, selections and filters live in the URL's query. */
export function UrlState({ children }: { children: ReactNode }) {
  return (
    <NuqsAdapter processUrlSearchParams={noteWritten}>
      <KeepNewestQuery />
      {children}
    </NuqsAdapter>
  );
}
