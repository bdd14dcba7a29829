'use client';

import { X } from 'lucide-react';
import { Dialog } from 'radix-ui';
import type { ReactNode } from 'react';
import { DialogBox } from './dialog-box';

/** A dialog that a stray click does not close, as it may hold a paste, or a secret that is shown only once. */
export function WorkDialog({ width, children }: { width: 'max-w-2xl' | 'max-w-3xl'; children: ReactNode }) {
  return (
    <DialogBox
      onInteractOutside={(event) => event.preventDefault()}
      className={`top-[5vh] flex max-h-[90vh] flex-col overflow-hidden ${width}`}
    >
      {children}
      <Dialog.Close
        aria-label="Close"
        className="absolute top-3 right-3 rounded-md p-1.5 text-muted hover:bg-inset"
      >
        <X className="size-4" />
      </Dialog.Close>
    </DialogBox>
  );
}
