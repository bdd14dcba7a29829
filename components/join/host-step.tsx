'use client';

import { StepActions, StepCard } from './frame';
import { PeerTable, PortTable } from './host-tables';
import { Failure } from './join-findings';
import { PasteForm } from './paste-form';
import { Requirements } from './requirements';
import { hasEnded, hostPasses, isPassable, type StepProps } from './steps';
import { useJoinChange } from './use-join-change';
import { editJoin, joinPath } from '@/components/api/joins';
import { Script } from '@/components/evidence/collect-options';
import { Button } from '@/components/ui/button';
import { Moment } from '@/components/ui/moment';
import { Notice } from '@/components/ui/notice';
import { Section } from '@/components/ui/section';
import type { Join } from '@/lib/join/types';

function Collect({ join }: { join: Join }) {
  return (
    <Section title={join.hostReadiness ? 'Check it again' : 'Get its report'}>
      <p>
        Put the script on {join.name}, run it, and paste or drop what it writes. It changes nothing, and the
        host need not reach this dashboard.
      </p>
      <Script path={`${joinPath(join.id)}/collector`} />
      <PasteForm
        join={join}
        kind="host-report"
        label="Host report"
        placeholder="Paste report.txt here."
        receipt="The report was checked."
        onRead={() => scrollTo({ top: 0 })}
      />
    </Section>
  );
}

function Checked({ join: { name, hostReadiness } }: { join: Join }) {
  if (!hostReadiness) return null;
  return (
    <>
      {hostReadiness.takenAt && (
        <p className="text-muted">
          From the report of <Moment time={hostReadiness.takenAt} />, by the host’s own clock.
        </p>
      )}
      <Requirements subject={name} requirements={hostReadiness.requirements} />
      <PeerTable name={name} {...hostReadiness} />
    </>
  );
}

export function HostStep({ join, onBack, onNext }: StepProps) {
  const skipping = useJoinChange(() => editJoin(join.id, { hostSkipped: true }));
  const passes = hostPasses(join);
  const canSkip = !passes && !join.hostSkipped && !hasEnded(join);
  return (
    <StepCard step="host" title={`Is ${join.name} ready?`}>
      {join.hostSkipped && !passes && <Notice tone="warning">You chose to skip this check.</Notice>}
      <Checked join={join} />
      {!hasEnded(join) && <Collect join={join} />}
      <PortTable ports={join.ports} />
      <Failure error={skipping.error} />
      <StepActions onBack={onBack}>
        {canSkip && (
          <>
            <span className="text-xs text-muted">
              {join.hostReadiness
                ? 'With these problems the join is likely to fail.'
                : 'Unchecked, a fault on the host shows only when the join stalls.'}
            </span>
            <Button
              disabled={skipping.isPending}
              onClick={() => skipping.mutate(undefined, { onSuccess: onNext })}
            >
              Skip the host check
            </Button>
          </>
        )}
        <Button primary disabled={!isPassable(join, 'host')} onClick={onNext}>
          Continue
        </Button>
      </StepActions>
    </StepCard>
  );
}
