'use client';

import { Share2 } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { ShareOptions } from './share-options';
import { useReportHome } from '@/components/report/report-context';
import { Button } from '@/components/ui/button';
import { WorkDialog } from '@/components/ui/work-dialog';

/** Only a stored snapshot can be shared, so an example has no button. */
export function ShareButton() {
  const snapshotId = useReportHome()?.snapshotId;
  if (!snapshotId) return null;
  return (
    <Dialog.Root>
      <Dialog.Trigger asChild>
        <Button>
          <Share2 /> Share
        </Button>
      </Dialog.Trigger>
      <WorkDialog width="max-w-2xl">
        <Dialog.Title className="border-b px-5 py-3.5 text-base font-semibold">
          Share this snapshot
        </Dialog.Title>
        <div className="space-y-5 overflow-y-auto p-5 text-[13px]">
          <ShareOptions snapshotId={snapshotId} />
        </div>
      </WorkDialog>
    </Dialog.Root>
  );
}
