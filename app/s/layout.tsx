import type { Metadata } from 'next';
import type { ReactNode } from 'react';

/** The address is the secret, so neither a search engine nor another site may learn it. */
export const metadata: Metadata = {
  title: 'Shared snapshot',
  robots: { index: false, follow: false },
  referrer: 'no-referrer',
};

export const dynamic = 'force-dynamic';

export default function ShareLayout({ children }: { children: ReactNode }) {
  return children;
}
