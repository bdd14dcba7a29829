'use client';

import { useMutation } from '@tanstack/react-query';
import { useState, type FormEvent } from 'react';
import { NONE_OPEN } from './finding-tree';
import { addMute, useReloadMuted } from './mute-requests';
import { useSelection } from '@/components/report/view-state';
import { Button } from '@/components/ui/button';
import { Field, INPUT } from '@/components/ui/field';
import { Notice } from '@/components/ui/notice';
import type { Finding } from '@/lib/checks/finding';

const DAY_MS = 86_400_000;
const DAYS = { 'No end': 0, 'In 1 day': 1, 'In 7 days': 7, 'In 30 days': 30, 'In 90 days': 90 };
const WHOLE_CLUSTER = '';

interface Props {
  cluster: string;
  finding: Finding;
  onClose: () => void;
}

export function MuteForm({ cluster, finding: { check, nodes }, onClose }: Props) {
  const { node: selected, openFinding } = useSelection();
  const [node, setNode] = useState(nodes.find((name) => name === selected) ?? nodes.at(0) ?? WHOLE_CLUSTER);
  const [reason, setReason] = useState('');
  const [days, setDays] = useState(0);
  const reload = useReloadMuted(cluster);
  const muting = useMutation({
    mutationFn: () =>
      addMute(cluster, {
        check,
        node: node === WHOLE_CLUSTER ? undefined : node,
        reason: reason.trim(),
        until: days > 0 ? new Date(Date.now() + days * DAY_MS).toISOString() : undefined,
      }),
    onSuccess: async () => {
      // A finding that is open stays in view even when it is muted.
      openFinding(NONE_OPEN);
      await reload();
      onClose();
    },
  });

  function submit(event: FormEvent) {
    event.preventDefault();
    muting.mutate();
  }

  return (
    <form aria-label="Mute" onSubmit={submit} className="space-y-2.5 rounded-lg bg-inset p-2.5">
      <Field label="Reason">
        <input
          autoFocus
          required
          className={INPUT}
          value={reason}
          onChange={({ target }) => setReason(target.value)}
        />
      </Field>
      <div className="grid grid-cols-[1fr_auto] gap-2">
        <Field label="Mute this check for">
          <select className={INPUT} value={node} onChange={({ target }) => setNode(target.value)}>
            {nodes.map((name) => (
              <option key={name}>{name}</option>
            ))}
            <option value={WHOLE_CLUSTER}>The whole cluster</option>
          </select>
        </Field>
        <Field label="Ends">
          <select className={INPUT} value={days} onChange={({ target }) => setDays(Number(target.value))}>
            {Object.entries(DAYS).map(([words, value]) => (
              <option key={value} value={value}>
                {words}
              </option>
            ))}
          </select>
        </Field>
      </div>
      {nodes.length > 1 && node !== WHOLE_CLUSTER && (
        <p className="text-xs text-muted">
          The finding stays in the list until it is muted for all of its machines.
        </p>
      )}
      {muting.error && <Notice tone="error">{muting.error.message}</Notice>}
      <div className="flex gap-2">
        <Button primary type="submit" disabled={muting.isPending || !reason.trim()}>
          Mute finding
        </Button>
        <Button onClick={onClose}>Cancel</Button>
      </div>
    </form>
  );
}
