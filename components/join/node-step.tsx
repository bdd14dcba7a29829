'use client';

import { StepActions, StepCard } from './frame';
import { NodeForm } from './node-form';
import type { StepProps } from './steps';
import { useJoinChange } from './use-join-change';
import { describeNewcomer } from './words';
import { editJoin } from '@/components/api/joins';
import { Button } from '@/components/ui/button';
import type { Newcomer } from '@/lib/join/types';

export function NodeStep({ join, onNext }: StepProps) {
  const editing = useJoinChange(({ name, address, role, method }: Newcomer) =>
    editJoin(join.id, { name, address, role, method }),
  );
  return (
    <StepCard step="node" title="Which machine is to join?">
      {join.state === 'draft' ? (
        <NodeForm
          initial={join}
          methodHint="The tool that installed this cluster."
          isSending={editing.isPending}
          error={editing.error}
          onSubmit={(newcomer) => editing.mutate(newcomer, { onSuccess: onNext })}
        />
      ) : (
        <>
          <p>
            <strong className="mr-2 font-semibold">{join.name}</strong> {describeNewcomer(join)}
          </p>
          <p className="text-muted">
            A command has been given for this machine, so these can no longer change.
          </p>
          <StepActions>
            <Button primary onClick={onNext}>
              Continue
            </Button>
          </StepActions>
        </>
      )}
    </StepCard>
  );
}
