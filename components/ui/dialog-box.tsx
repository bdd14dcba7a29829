'use client';

import clsx from 'clsx';
import { Dialog } from 'radix-ui';
import { useRef } from 'react';

/** The frame of every dialog. Radix gives the focus back only to a trigger, and links and keys open dialogs too. */
export function DialogBox({ className, ...props }: Dialog.DialogContentProps) {
  const opener = useRef<Element>(null);

  function giveFocusBack(event: Event) {
    const { current } = opener;
    if (!(current instanceof HTMLElement) || current === document.body || !current.isConnected) return;
    event.preventDefault();
    current.focus();
  }

  return (
    <Dialog.Portal>
      <Dialog.Overlay className="fixed inset-0 z-40 bg-black/35" />
      <Dialog.Content
        aria-describedby={undefined}
        onOpenAutoFocus={() => (opener.current = document.activeElement)}
        onCloseAutoFocus={giveFocusBack}
        className={clsx(
          'fixed inset-x-4 z-50 mx-auto rounded-xl border bg-surface shadow-2xl outline-none',
          className,
        )}
        {...props}
      />
    </Dialog.Portal>
  );
}
