'use client';

import { Share2, X } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { ShareOptions } from './share-options';
import { useReportHome } from '@/components/report/report-context';
import { Button } from '@/components/ui/button';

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
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-40 bg-black/35" />
        <Dialog.Content
          aria-describedby={undefined}
          // A stray click must not lose a link that is shown only once.
          onInteractOutside={(event) => event.preventDefault()}
          className="fixed inset-x-4 top-[5vh] z-50 mx-auto flex max-h-[90vh] max-w-2xl flex-col overflow-hidden rounded-xl border bg-surface shadow-2xl outline-none"
        >
          <Dialog.Title className="border-b px-5 py-3.5 text-base font-semibold">
            Share this snapshot
          </Dialog.Title>
          <div className="space-y-5 overflow-y-auto p-5 text-[13px]">
            <ShareOptions snapshotId={snapshotId} />
          </div>
          <Dialog.Close
            aria-label="Close"
            className="absolute top-3 right-3 rounded-md p-1.5 text-muted hover:bg-inset"
          >
            <X className="size-4" />
          </Dialog.Close>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
