'use client';

import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { UrlState } from './url-state';
import { IsViewer } from '@/components/ui/role';

// The server is often on this very machine, so the browser's idea of being offline does not apply.
const DEFAULTS = { retry: false, networkMode: 'always' } as const;

export function Providers({ isViewer, children }: { isViewer: boolean; children: ReactNode }) {
  const [client] = useState(
    () => new QueryClient({ defaultOptions: { queries: DEFAULTS, mutations: DEFAULTS } }),
  );
  return (
    <QueryClientProvider client={client}>
      <IsViewer value={isViewer}>
        <UrlState>{children}</UrlState>
      </IsViewer>
    </QueryClientProvider>
  );
}
