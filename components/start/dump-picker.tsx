'use client';

import { useMutation } from '@tanstack/react-query';
import clsx from 'clsx';
import { FileUp } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useState } from 'react';
import { pagePath, uploadFiles } from '@/components/api/queries';
import { Notice } from '@/components/ui/notice';

export function DumpPicker() {
  const router = useRouter();
  const [dragging, setDragging] = useState(false);
  const upload = useMutation({
    mutationFn: uploadFiles,
    onSuccess: ({ id }) => router.push(pagePath('snapshots', id)),
  });
  const busy = upload.isPending || upload.isSuccess;
  return (
    <>
      <label
        className={clsx(
          'relative flex items-center justify-center gap-2 rounded-lg border border-dashed p-6 font-medium outline-accent hover:bg-inset has-focus-visible:outline-2',
          dragging ? 'border-accent bg-accent-soft' : 'border-edge',
        )}
      >
        <FileUp className="size-4 text-muted" />
        {busy ? 'Reading the files…' : 'Choose dump files, or drop them here'}
        {/* It covers the label, so the browser itself takes dropped files. */}
        <input
          type="file"
          multiple
          disabled={busy}
          className="absolute inset-0 size-full cursor-pointer opacity-0"
          onDragEnter={() => setDragging(true)}
          onDragLeave={() => setDragging(false)}
          onDrop={() => setDragging(false)}
          onChange={({ target }) => {
            const files = Array.from(target.files ?? []);
            if (files.length > 0) upload.mutate(files);
            // Else the same file, corrected, could not be chosen again.
            target.value = '';
          }}
        />
      </label>
      {upload.error && <Notice tone="error">{upload.error.message}</Notice>}
    </>
  );
}
