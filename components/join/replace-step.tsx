'use client';

import { Lock } from 'lucide-react';
import { StepCard } from './frame';
import { Failure } from './join-findings';
import { PasteForm } from './paste-form';
import { RecheckActions } from './recheck-actions';
import { PROGRESS_LOOKS, StateList, StateRow, type Look } from './state-row';
import type { StepProps } from './steps';
import { useJoinChange } from './use-join-change';
import { editJoin } from '@/components/api/joins';
import { Steps } from '@/components/findings/finding-body';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { TONES } from '@/components/ui/tone';
import type { Join, ReplacementStep } from '@/lib/join/types';

const LOOKS: Record<ReplacementStep['state'], Look> = {
  ...PROGRESS_LOOKS,
  waiting: { ...PROGRESS_LOOKS.waiting, word: 'To do', text: 'text-accent' },
  locked: { Icon: Lock, word: 'Later', text: 'text-muted' },
  unconfirmed: { ...TONES.unknown, word: 'Not seen' },
};

/** Plumbline may be unable to see their effect, so it takes the operator's word. */
const TAKEN_ON_TRUST: ReplacementStep['name'][] = ['backup', 'balancer'];

function Task({ join, step }: { join: Join; step: ReplacementStep }) {
  const { name, state, steps, warning, takesPaste } = step;
  const confirming = useJoinChange(() => editJoin(join.id, { confirm: name }));
  return (
    <>
      {warning && <Notice tone="warning">{warning}</Notice>}
      {steps.length > 0 && <Steps steps={steps} />}
      {takesPaste && (
        <PasteForm
          join={join}
          kind="output"
          label="Output"
          placeholder="Paste what it printed."
          receipt="Read. It does not show that this is done."
        />
      )}
      <Failure error={confirming.error} />
      {state === 'waiting' && TAKEN_ON_TRUST.includes(name) && (
        <Button disabled={confirming.isPending} onClick={() => confirming.mutate()}>
          I have done this
        </Button>
      )}
    </>
  );
}

export function ReplacementList({ join, steps }: { join: Join; steps: ReplacementStep[] }) {
  if (steps.length === 0) return null;
  return (
    <StateList>
      {steps.map((step) => (
        <StateRow
          key={step.name}
          data-replacement={step.name}
          data-state={step.state}
          look={LOOKS[step.state]}
          title={step.title}
          detail={step.detail}
        >
          {(step.state === 'waiting' || step.state === 'failed') && <Task join={join} step={step} />}
          {step.state === 'unconfirmed' && (
            <details>
              <summary className="text-muted hover:text-ink">Show it again</summary>
              <div className="mt-2 space-y-3">
                <Task join={join} step={step} />
              </div>
            </details>
          )}
        </StateRow>
      ))}
    </StateList>
  );
}

export function ReplaceStep(props: StepProps) {
  const { join } = props;
  return (
    <StepCard step="replace" title={`Take ${join.replaces} out of the cluster`}>
      <p className="text-muted">
        You run each command. Plumbline confirms its effect before it shows the next.
      </p>
      <ReplacementList join={join} steps={join.replacement ?? []} />
      <RecheckActions step="replace" {...props} />
    </StepCard>
  );
}
