'use client';

import clsx from 'clsx';
import { RefreshCw } from 'lucide-react';
import { StepActions } from './frame';
import { Failure } from './join-findings';
import { isPassable, type StepProps } from './steps';
import { useJoinChange } from './use-join-change';
import { recheckJoin } from '@/components/api/joins';
import { Age } from '@/components/ui/age';
import { Button } from '@/components/ui/button';

/** The foot of a step that waits for the cluster to change. */
export function RecheckActions({ join, step, onBack, onNext }: StepProps & { step: 'cluster' | 'replace' }) {
  const checking = useJoinChange(() => recheckJoin(join.id));
  return (
    <>
      <Failure error={checking.error} />
      <StepActions onBack={onBack}>
        {checking.isSuccess && (
          <span className="text-xs text-muted">
            Checked <Age time={new Date(checking.submittedAt).toISOString()} />
          </span>
        )}
        {join.state === 'draft' && (
          <Button disabled={checking.isPending} onClick={() => checking.mutate()}>
            <RefreshCw className={clsx(checking.isPending && 'motion-safe:animate-spin')} /> Check again
          </Button>
        )}
        <Button primary disabled={!isPassable(join, step)} onClick={onNext}>
          Continue
        </Button>
      </StepActions>
    </>
  );
}
