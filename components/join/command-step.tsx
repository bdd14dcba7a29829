'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useState } from 'react';
import { ChoiceEntry } from './entries';
import { StepActions, StepCard } from './frame';
import { Failure } from './join-findings';
import { JoinedNotice, RanButton, ResultButton } from './progress-step';
import { Stages } from './stages';
import type { StepProps } from './steps';
import { issueCommands, joinQuery } from '@/components/api/joins';
import { Step, Steps } from '@/components/findings/finding-body';
import { Button } from '@/components/ui/button';
import { Command } from '@/components/ui/command';
import { Notice } from '@/components/ui/notice';
import { Section } from '@/components/ui/section';
import type { Join, JoinCommands } from '@/lib/join/types';

const LIFETIMES = ['900', '3600', '7200'] as const;
const LIFETIME_WORDS = { 900: '15 minutes', 3600: '1 hour', 7200: '2 hours' };

/** False once their token has gone, or another tab has replaced it. */
function stillWork({ before, join }: JoinCommands, { token }: Join): boolean {
  if (!token) return true;
  return token.state !== 'gone' && [...before, join].some(({ command }) => command?.includes(token.id));
}

function Commands({ before, join, after }: JoinCommands) {
  return (
    <>
      {before.length > 0 && (
        <div data-join-before>
          <Section title="First">
            <Steps steps={before} />
          </Section>
        </div>
      )}
      <Section title="Join">
        <Step text={join.text} on={join.on} />
        <div data-join-command>
          <Command text={join.command} />
        </div>
      </Section>
      {after.length > 0 && (
        <div data-join-after>
          <Section title="Afterwards">
            <Steps steps={after} />
          </Section>
        </div>
      )}
    </>
  );
}

function whatIssuingDoes({ method, token, mintsTokens }: Join): string {
  if (method !== 'kubeadm') return 'Plumbline gives the steps for this cluster, and changes nothing in it.';
  if (token?.state === 'gone')
    return 'The earlier command no longer works: its token has expired or was deleted.';
  if (token) {
    const earlier = token.managed ? 'which then stops working' : 'whose token is then yours to delete';
    return `The command holds a secret, so it was not kept. A new one replaces the old one, ${earlier}. If the old one is running, leave it be.`;
  }
  return mintsTokens
    ? 'Plumbline makes a short-lived token in the cluster, shows it once, and deletes it when the join ends.'
    : 'Plumbline changes nothing in the cluster: it gives you the commands that make a token and delete it.';
}

function IssueForm({ join, onIssued }: { join: Join; onIssued: (commands: JoinCommands) => void }) {
  const client = useQueryClient();
  const [lifetime, setLifetime] = useState<(typeof LIFETIMES)[number]>('3600');
  const issuing = useMutation({
    mutationFn: () => issueCommands(join.id, Number(lifetime)),
    onSuccess: async (commands) => {
      await client.invalidateQueries(joinQuery(join.id));
      onIssued(commands);
    },
    gcTime: 0,
  });
  return (
    <>
      <Notice tone={join.token?.state === 'gone' ? 'warning' : 'info'}>{whatIssuingDoes(join)}</Notice>
      {join.method === 'kubeadm' && (
        <div className="w-fit">
          <ChoiceEntry
            label="Token lasts"
            hint="Until then, whoever has it can add a node."
            values={LIFETIMES}
            words={LIFETIME_WORDS}
            value={lifetime}
            onChange={setLifetime}
          />
        </div>
      )}
      <div className="flex items-center gap-3">
        <Button primary disabled={issuing.isPending} onClick={() => issuing.mutate()}>
          {join.token ? 'Make a new command' : 'Show the command'}
        </Button>
        <span role="status" className="text-xs text-muted">
          {issuing.isPending && 'Checking the cluster and preparing the command…'}
        </span>
      </div>
      <Failure error={issuing.error} />
    </>
  );
}

interface Props extends StepProps {
  issued: JoinCommands | null;
  onIssued: (commands: JoinCommands) => void;
  onResult: () => void;
}

export function CommandStep({ join, issued, onIssued, onBack, onNext, onResult }: Props) {
  const isJoining = join.state === 'joining';
  const commands = issued && isJoining && stillWork(issued, join) ? issued : null;
  return (
    <StepCard step="command" title={`The command for ${join.name}`}>
      <JoinedNotice join={join} />
      {commands && join.token && (
        <Notice tone="info">
          This holds a secret, and is not kept: it is gone when you reload or leave.
        </Notice>
      )}
      {commands && <Commands {...commands} />}
      {!commands && join.state !== 'joined' && <IssueForm join={join} onIssued={onIssued} />}
      {join.state !== 'draft' && (
        <Section title="What the cluster shows">
          <Stages join={join} />
        </Section>
      )}
      <StepActions onBack={onBack}>
        {isJoining && <RanButton join={join} onSent={onNext} />}
        <ResultButton join={join} onClick={onResult} />
      </StepActions>
    </StepCard>
  );
}
