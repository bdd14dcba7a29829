'use client';

import { ForOperators } from '@/components/ui/role';
import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import clsx from 'clsx';
import { Pencil, Pin, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { Modal, ModalFooter } from './modal';
import { Timestamp } from './timestamp';
import { deleteSnapshot, editSnapshot, type SnapshotEdit } from '@/components/api/history';
import { snapshotQuery } from '@/components/api/queries';
import { sharesQuery } from '@/components/share/requests';
import { Button } from '@/components/ui/button';
import { INPUT } from '@/components/ui/field';
import { Notice } from '@/components/ui/notice';
import type { SnapshotSummary } from '@/lib/server/history-types';
import { agree, count } from '@/lib/util/words';

type Snapshot = Pick<SnapshotSummary, 'id' | 'label' | 'pinned' | 'createdAt'>;

function useEdit(id: string) {
  const client = useQueryClient();
  return useMutation({
    mutationFn: (edit: SnapshotEdit) => editSnapshot(id, edit),
    onSuccess: () =>
      Promise.all([
        client.invalidateQueries(snapshotQuery(id)),
        client.invalidateQueries({ queryKey: ['history'] }),
      ]),
  });
}

function NameDialog({ snapshot, onClose }: { snapshot: Snapshot; onClose: () => void }) {
  const [label, setLabel] = useState(snapshot.label ?? '');
  const edit = useEdit(snapshot.id);
  return (
    <Modal title="Name this snapshot" onClose={onClose}>
      <form
        className="space-y-3"
        onSubmit={(event) => {
          event.preventDefault();
          edit.mutate({ label: label.trim() || null }, { onSuccess: onClose });
        }}
      >
        <input
          aria-label="Name"
          value={label}
          onChange={({ target }) => setLabel(target.value)}
          placeholder="Before the upgrade"
          className={clsx(INPUT, 'w-full')}
        />
        <p className="text-muted">A name does not keep a snapshot from expiring. A pin does.</p>
        <ModalFooter error={edit.error}>
          <Button primary type="submit" disabled={edit.isPending}>
            Save
          </Button>
        </ModalFooter>
      </form>
    </Modal>
  );
}

interface Deletion {
  snapshot: Snapshot;
  onDeleted: () => unknown;
}

function DeleteDialog({ snapshot, onDeleted, onClose }: Deletion & { onClose: () => void }) {
  const { id, label, pinned, createdAt } = snapshot;
  const { data, error, isFetching } = useQuery(sharesQuery);
  const links = data?.shares.filter(({ snapshotId }) => snapshotId === id) ?? [];
  const deletion = useMutation({ mutationFn: () => deleteSnapshot(id), onSuccess: onDeleted });
  return (
    <Modal title="Delete this snapshot?" onClose={onClose}>
      <p className="wrap-anywhere">
        The {pinned && 'pinned '}snapshot {label && `“${label}” `}of <Timestamp time={createdAt} /> and its
        evidence will be deleted. This cannot be undone.
      </p>
      {links.length > 0 && (
        <Notice tone="warning">
          {count(links.length, 'share link')} to it will stop working at once, for everyone who has{' '}
          {agree(links, 'it', 'them')}.
        </Notice>
      )}
      <ModalFooter error={deletion.error ?? error}>
        <Button
          primary
          disabled={isFetching || deletion.isPending || deletion.isSuccess}
          onClick={() => deletion.mutate()}
        >
          <Trash2 /> Delete snapshot
        </Button>
      </ModalFooter>
    </Modal>
  );
}

export function SnapshotActions({ snapshot, onDeleted }: Deletion) {
  const [dialog, setDialog] = useState<'name' | 'delete' | null>(null);
  const pin = useEdit(snapshot.id);
  const close = () => setDialog(null);
  return (
    <ForOperators>
      <Button aria-label="Name" title="Name" onClick={() => setDialog('name')}>
        <Pencil />
      </Button>
      <Button
        aria-label="Pin"
        title={snapshot.pinned ? 'Unpin' : 'Pin, so that it never expires'}
        aria-pressed={snapshot.pinned}
        onClick={() => pin.mutate({ pinned: !snapshot.pinned })}
      >
        <Pin />
      </Button>
      <Button aria-label="Delete" title="Delete" onClick={() => setDialog('delete')}>
        <Trash2 />
      </Button>
      {pin.error && <Notice tone="error">{pin.error.message}</Notice>}
      {dialog === 'name' && <NameDialog snapshot={snapshot} onClose={close} />}
      {dialog === 'delete' && <DeleteDialog snapshot={snapshot} onDeleted={onDeleted} onClose={close} />}
    </ForOperators>
  );
}
