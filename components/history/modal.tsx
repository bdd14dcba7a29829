'use client';

import { Dialog } from 'radix-ui';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { DialogBox } from '@/components/ui/dialog-box';
import { Notice } from '@/components/ui/notice';

interface Props {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

export function Modal({ title, onClose, children }: Props) {
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <DialogBox className="top-[12vh] flex max-h-[76vh] max-w-lg flex-col gap-3 p-5 text-[13px]">
        <Dialog.Title className="text-base font-semibold">{title}</Dialog.Title>
        {children}
      </DialogBox>
    </Dialog.Root>
  );
}

export function ModalFooter({ error, children }: { error: Error | null; children?: ReactNode }) {
  return (
    <>
      {error && <Notice tone="error">{error.message}</Notice>}
      <div className="flex justify-end gap-2">
        <Dialog.Close asChild>
          <Button>Cancel</Button>
        </Dialog.Close>
        {children}
      </div>
    </>
  );
}
