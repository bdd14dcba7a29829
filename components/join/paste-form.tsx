'use client';

import { Failure } from './join-findings';
import { useJoinChange } from './use-join-change';
import { addToJoin } from '@/components/api/joins';
import { DraftInput } from '@/components/evidence/draft-input';
import { usePasted } from '@/components/evidence/use-draft';
import { Button } from '@/components/ui/button';
import type { Join } from '@/lib/join/types';

const ACTIONS = { 'host-report': 'Check the host', output: 'Read the output' };

interface Props {
  join: Join;
  kind: keyof typeof ACTIONS;
  label: string;
  placeholder: string;
  /** What to say once it has been read. */
  receipt: string;
  onRead?: () => void;
}

export function PasteForm({ join, kind, label, placeholder, receipt, onRead }: Props) {
  const pasted = usePasted();
  const sending = useJoinChange(() => addToJoin(join.id, kind, pasted.draft));
  const isEmpty = pasted.draft.files.length === 0;

  function onSuccess() {
    pasted.clear();
    onRead?.();
  }

  const status = (sending.isPending && 'Reading…') || (sending.isSuccess && isEmpty && receipt);
  return (
    <div className="space-y-2">
      <DraftInput state={pasted} label={label} placeholder={placeholder} autoFocus={false} />
      <Failure error={sending.error} />
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <Button
          primary={!isEmpty}
          disabled={isEmpty || pasted.error !== undefined || sending.isPending}
          onClick={() => sending.mutate(undefined, { onSuccess })}
        >
          {ACTIONS[kind]}
        </Button>
        <span role="status" className={status ? 'font-medium' : 'text-xs text-muted'}>
          {status || 'Only facts and the lines they quote are kept, with secrets masked.'}
        </span>
      </div>
    </div>
  );
}
