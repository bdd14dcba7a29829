'use client';

import { useRef } from 'react';
import { JoinFindings } from './join-findings';
import { PasteForm } from './paste-form';
import { PROGRESS_LOOKS, StateList, StateRow } from './state-row';
import { TokenLine } from './token';
import { Step } from '@/components/findings/finding-body';
import { Notice } from '@/components/ui/notice';
import { Section } from '@/components/ui/section';
import { TONES } from '@/components/ui/tone';
import type { Join, Stage, StageName } from '@/lib/join/types';

const TITLES: Record<StageName, string> = {
  'token-signed': 'Token signed',
  'certificate-issued': 'Certificate requested and issued',
  registered: 'Node registered',
  'pod-cidr': 'Pod range assigned',
  'cni-ready': 'Pod network ready',
  ready: 'Node Ready',
  'etcd-voting': 'etcd member voting',
};

const LATE = { ...TONES.warning, word: 'Late' };

const lookOf = ({ state, late }: Stage) => (state === 'waiting' && late ? LATE : PROGRESS_LOOKS[state]);

const isStuck = ({ state, late }: Stage) => state === 'failed' || (state === 'waiting' && late);

/** They are the news while no finding names the cause. */
function Suspects({ suspects, findings }: Stage) {
  if (suspects.length === 0) return null;
  return (
    <details data-suspects open={findings.length === 0}>
      <summary className="font-medium">
        {findings.length > 0 ? 'Other possible causes' : 'Likely causes'}
      </summary>
      <ul className="mt-2 list-disc space-y-2.5 pl-5 marker:text-muted">
        {suspects.map((suspect) => (
          <li key={suspect.text}>
            <Step {...suspect} />
          </li>
        ))}
      </ul>
    </details>
  );
}

function StageRow({ stage }: { stage: Stage }) {
  const { name, state, late, detail, at, findings } = stage;
  return (
    <StateRow
      data-stage={name}
      data-state={state}
      data-late={late}
      look={lookOf(stage)}
      title={TITLES[name]}
      detail={detail}
      aside={at && <time dateTime={at}>{new Date(at).toLocaleTimeString()}</time>}
    >
      <JoinFindings findings={findings} />
      <Suspects {...stage} />
    </StateRow>
  );
}

function Announcement({ stages }: Pick<Join, 'stages'>) {
  const news = stages.find(isStuck) ?? stages.findLast(({ state }) => state === 'done');
  return (
    <p role="status" className="sr-only">
      {news && `${TITLES[news.name]}: ${lookOf(news).word}`}
    </p>
  );
}

function outputReceipt(stages: Stage[]): string {
  const [cause] = stages.flatMap(({ findings }) => findings);
  return cause ? `Read. The cause so far: ${cause.title}` : 'Read. It names no cause that Plumbline knows.';
}

export function Stages({ join }: { join: Join }) {
  const { stages, watchError, state, ranAt } = join;
  const list = useRef<HTMLOListElement>(null);
  const takesOutput = state === 'joining' && (ranAt !== null || stages.some(isStuck));
  return (
    <div className="space-y-4">
      {watchError && (
        <Notice tone="warning">
          <strong className="font-semibold">
            The cluster cannot be watched, so this may be out of date.
          </strong>{' '}
          {watchError}
        </Notice>
      )}
      <Announcement stages={stages} />
      <StateList ref={list} aria-label="Stages" data-stale={watchError !== null}>
        {stages.map((stage) => (
          <StageRow key={stage.name} stage={stage} />
        ))}
      </StateList>
      <TokenLine token={join.token} />
      {takesOutput && (
        <Section title="Did it print an error, or hang?">
          <PasteForm
            join={join}
            kind="output"
            label="Output of the join"
            placeholder={`Paste what the command printed on ${join.name}, or the kubelet’s log from there.`}
            receipt={outputReceipt(stages)}
            onRead={() => stages.some(isStuck) && list.current?.scrollIntoView()}
          />
        </Section>
      )}
    </div>
  );
}
