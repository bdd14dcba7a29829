'use client';

import clsx from 'clsx';
import { Dialog } from 'radix-ui';
import { useState } from 'react';

/** Radix gives the focus back only to a trigger, and links and keys open dialogs too. */
function Content(props: Dialog.DialogContentProps) {
  // Read while rendering, before a field with autoFocus has taken the focus.
  const [opener] = useState(() => document.activeElement);

  function giveFocusBack(event: Event) {
    if (!(opener instanceof HTMLElement) || opener === document.body || !opener.isConnected) return;
    event.preventDefault();
    opener.focus();
  }

  return <Dialog.Content aria-describedby={undefined} onCloseAutoFocus={giveFocusBack} {...props} />;
}

/** The frame of every dialog. */
export function DialogBox({ className, ...props }: Dialog.DialogContentProps) {
  return (
    <Dialog.Portal>
      <Dialog.Overlay className="fixed inset-0 z-40 bg-black/35" />
      <Content
        className={clsx(
          'fixed inset-x-4 z-50 mx-auto rounded-xl border bg-surface shadow-2xl outline-none',
          className,
        )}
        {...props}
      />
    </Dialog.Portal>
  );
}
