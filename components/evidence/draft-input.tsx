'use client';

import clsx from 'clsx';
import { FileUp, FolderUp, X } from 'lucide-react';
import { useState, type DragEvent } from 'react';
import { beside, chosenFiles, droppedFiles, topOf } from './dropped-files';
import type { Pasted } from './use-draft';
import type { NamedFile } from '@/components/api/evidence';
import { buttonStyle } from '@/components/ui/button';
import { CappedList } from '@/components/ui/capped-list';
import { Notice } from '@/components/ui/notice';
import { groupBy, sum } from '@/lib/util/collections';
import { count, formatBytes, list } from '@/lib/util/words';

function Chooser({ folder = false, onFiles }: { folder?: boolean; onFiles: (files: NamedFile[]) => void }) {
  return (
    <label
      className={clsx(buttonStyle(), 'relative cursor-pointer outline-accent has-focus-visible:outline-2')}
    >
      {folder ? <FolderUp /> : <FileUp />}
      {folder ? 'Choose a folder' : 'Choose files'}
      <input
        type="file"
        multiple
        {...(folder && { webkitdirectory: '' })}
        className="sr-only"
        onChange={({ target }) => {
          onFiles(chosenFiles(target.files));
          // Else the same file, corrected, could not be chosen again.
          target.value = '';
        }}
      />
    </label>
  );
}

function FileChips({ files, setFiles }: Pasted) {
  return (
    <CappedList
      items={[...groupBy(files, topOf)]}
      most={8}
      className="flex flex-wrap gap-1.5 px-2.5 pb-2.5 text-xs empty:hidden"
    >
      {([top, held]) => (
        <span key={top} className="flex items-center gap-1.5 rounded-full bg-inset py-1 pr-1.5 pl-2.5">
          <span className="max-w-72 truncate">{top}</span>
          <span className="text-muted">
            {held[0].name !== top && `${count(held.length, 'file')}, `}
            {formatBytes(sum(held.map(({ content }) => content.size)))}
          </span>
          <button
            type="button"
            aria-label={`Leave out ${top}`}
            onClick={() => setFiles(files.filter((file) => topOf(file) !== top))}
          >
            <X className="size-3.5 text-muted hover:text-ink" />
          </button>
        </span>
      )}
    </CappedList>
  );
}

/** One box that takes typed and pasted text, and dropped or chosen files. */
export function DraftInput({
  state,
  label,
  placeholder,
  autoFocus = true,
}: {
  state: Pasted;
  label: string;
  placeholder: string;
  autoFocus?: boolean;
}) {
  const [dragging, setDragging] = useState(false);
  const [unreadable, setUnreadable] = useState<string[]>([]);

  function add(more: NamedFile[], leftOut: string[] = []) {
    state.setFiles((files) => beside(files, more));
    setUnreadable(leftOut);
  }

  function onDrag(event: DragEvent) {
    // Dragged text is left to the text area.
    if (!event.dataTransfer.types.includes('Files')) return;
    event.preventDefault();
    setDragging(event.type === 'dragover');
    if (event.type !== 'drop') return;
    void droppedFiles(event.dataTransfer).then((dropped) => add(dropped.files, dropped.unreadable));
  }

  return (
    <div className="space-y-2">
      <div
        onDragOver={onDrag}
        onDragLeave={onDrag}
        onDrop={onDrag}
        className={clsx(
          'rounded-lg border has-[textarea:focus]:border-accent',
          dragging ? 'border-accent bg-accent-soft' : 'border-edge',
        )}
      >
        <textarea
          aria-label={label}
          autoFocus={autoFocus}
          rows={7}
          wrap="off"
          spellCheck={false}
          placeholder={placeholder}
          value={state.text}
          onChange={({ target }) => state.setText(target.value)}
          className="block w-full resize-y rounded-t-[inherit] p-3 font-mono text-xs leading-relaxed -outline-offset-2 placeholder:font-sans placeholder:text-[13px] placeholder:whitespace-pre-wrap placeholder:text-muted"
        />
        <div className="flex flex-wrap items-center gap-2 p-2.5">
          <Chooser onFiles={add} />
          <Chooser folder onFiles={add} />
          <span className="text-xs text-muted">or drop files, folders, .tar.gz and .zip here</span>
        </div>
        <FileChips {...state} />
      </div>
      {unreadable.length > 0 && (
        <Notice tone="warning">Left out, as the browser cannot read it: {list(unreadable, 3)}.</Notice>
      )}
      {state.error && <Notice tone="error">{state.error}</Notice>}
    </div>
  );
}
