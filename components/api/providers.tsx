'use client';

import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { UrlState } from './url-state';
import { OwnCommand } from '@/components/ui/command';
import { IsViewer } from '@/components/ui/role';

// The server is often on this very machine, so the browser's idea of being offline does not apply.
const DEFAULTS = { retry: false, networkMode: 'always' } as const;

interface Props {
  isViewer: boolean;
  ownCommand: string;
  children: ReactNode;
}

export function Providers({ isViewer, ownCommand, children }: Props) {
  const [client] = useState(
    () => new QueryClient({ defaultOptions: { queries: DEFAULTS, mutations: DEFAULTS } }),
  );
  return (
    <QueryClientProvider client={client}>
      <IsViewer value={isViewer}>
        <OwnCommand value={ownCommand}>
          <UrlState>{children}</UrlState>
        </OwnCommand>
      </IsViewer>
    </QueryClientProvider>
  );
}
