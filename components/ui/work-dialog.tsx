'use client';

import { X } from 'lucide-react';
import { Dialog } from 'radix-ui';
import type { ReactNode } from 'react';

/** A dialog that a stray click does not close, as it may hold a paste, or a secret that is shown only once. */
export function WorkDialog({ width, children }: { width: 'max-w-2xl' | 'max-w-3xl'; children: ReactNode }) {
  return (
    <Dialog.Portal>
      <Dialog.Overlay className="fixed inset-0 z-40 bg-black/35" />
      <Dialog.Content
        aria-describedby={undefined}
        onInteractOutside={(event) => event.preventDefault()}
        className={`fixed inset-x-4 top-[5vh] z-50 mx-auto flex max-h-[90vh] flex-col overflow-hidden rounded-xl border bg-surface shadow-2xl outline-none ${width}`}
      >
        {children}
        <Dialog.Close
          aria-label="Close"
          className="absolute top-3 right-3 rounded-md p-1.5 text-muted hover:bg-inset"
        >
          <X className="size-4" />
        </Dialog.Close>
      </Dialog.Content>
    </Dialog.Portal>
  );
}
