'use client';

import { StepActions, StepCard } from './frame';
import { Failure } from './join-findings';
import { Stages } from './stages';
import type { StepProps } from './steps';
import { useJoinChange } from './use-join-change';
import { editJoin } from '@/components/api/joins';
import { Age } from '@/components/ui/age';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import type { Join } from '@/lib/join/types';

export function JoinedNotice({ join }: { join: Join }) {
  if (join.state !== 'joined') return null;
  return (
    <Notice tone="ok">
      <strong className="font-semibold">{join.name} has joined.</strong>
    </Notice>
  );
}

/** Starts the clock by which a stage is late. */
export function RanButton({ join, onSent }: { join: Join; onSent?: () => void }) {
  const sending = useJoinChange(() => editJoin(join.id, { ran: true }));
  return (
    <>
      <Failure error={sending.error} />
      <span className="text-xs text-muted">Say so as soon as it has started.</span>
      <Button
        primary
        disabled={sending.isPending}
        onClick={() => sending.mutate(undefined, { onSuccess: onSent })}
      >
        I have run it
      </Button>
    </>
  );
}

export function ResultButton({ join, onClick }: { join: Join; onClick: () => void }) {
  if (join.state !== 'joined') return null;
  return (
    <Button primary onClick={onClick}>
      See the result
    </Button>
  );
}

export function ProgressStep({ join, onBack, onNext }: StepProps) {
  const isJoining = join.state === 'joining';
  return (
    <StepCard step="progress" title="What the cluster shows">
      <JoinedNotice join={join} />
      {isJoining && (
        <p className="text-muted">
          {join.ranAt && (
            <>
              You ran the command <Age time={join.ranAt} />.{' '}
            </>
          )}
          Plumbline keeps watching if you leave this page.
        </p>
      )}
      <Stages join={join} />
      <StepActions onBack={onBack}>
        {isJoining && (
          <Button onClick={onBack}>
            {join.token?.state === 'gone' ? 'Get a new command' : 'See the command'}
          </Button>
        )}
        {isJoining && !join.ranAt && <RanButton join={join} />}
        <ResultButton join={join} onClick={onNext} />
      </StepActions>
    </StepCard>
  );
}
