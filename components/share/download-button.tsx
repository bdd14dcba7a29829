'use client';

import { useMutation } from '@tanstack/react-query';
import { Download, LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';

interface Props {
  save: () => Promise<void>;
  primary?: boolean;
  children: ReactNode;
}

export function DownloadButton({ save, primary, children }: Props) {
  const saving = useMutation({ mutationFn: save });
  return (
    <>
      <Button primary={primary} disabled={saving.isPending} onClick={() => saving.mutate()}>
        {saving.isPending ? <LoaderCircle className="motion-safe:animate-spin" /> : <Download />}
        {children}
      </Button>
      {saving.error && (
        <Notice tone="error" className="order-last basis-full">
          {saving.error.message}
        </Notice>
      )}
    </>
  );
}
