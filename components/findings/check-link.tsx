import type { ReactNode } from 'react';
import { useCheckTitles } from '@/components/report/report-context';

/** A reader with no login is given no catalogue of checks, and can open no other page. Examples have one. */
export const useIsLoggedIn = (): boolean => useCheckTitles().length > 0;

export function CheckLink({
  id,
  className,
  children,
}: {
  id: string;
  className: string;
  children: ReactNode;
}) {
  if (!useIsLoggedIn()) return children;
  return (
    <a href={`/checks/${id}`} className={className}>
      {children}
    </a>
  );
}
