import { JoinFindings } from './join-findings';
import { StateList, StateRow, type Look } from './state-row';
import { Notice } from '@/components/ui/notice';
import { TONES } from '@/components/ui/tone';
import type { Requirement } from '@/lib/join/types';
import { count } from '@/lib/util/words';

const LOOKS: Record<Requirement['state'], Look> = {
  failed: { ...TONES.error, word: 'Not met' },
  warning: TONES.warning,
  unknown: TONES.unknown,
  met: { ...TONES.ok, word: 'Met' },
};

const WORST_FIRST = ['failed', 'warning', 'unknown', 'met'] as const;

interface Props {
  /** "The cluster", or the host's name. */
  subject: string;
  requirements: Requirement[];
}

function Verdict({ subject, requirements }: Props) {
  const [failed, warnings, unknown] = WORST_FIRST.map(
    (wanted) => requirements.filter(({ state }) => state === wanted).length,
  );
  if (failed) {
    return (
      <Notice tone="error">
        <strong className="font-semibold">{subject} is not ready:</strong> {count(failed, 'requirement')} not
        met.
      </Notice>
    );
  }
  if (!warnings && !unknown) return <Notice tone="ok">{subject} is ready.</Notice>;
  return (
    <Notice tone={warnings ? 'warning' : 'unknown'}>
      Nothing that was seen blocks the join.
      {warnings ? ` Read the ${warnings === 1 ? 'warning' : 'warnings'} first.` : ''}
      {unknown ? ` ${count(unknown, 'requirement')} could not be checked.` : ''}
    </Notice>
  );
}

export function Requirements({ subject, requirements }: Props) {
  const sorted = WORST_FIRST.flatMap((wanted) => requirements.filter(({ state }) => state === wanted));
  return (
    <>
      <Verdict subject={subject} requirements={requirements} />
      <StateList>
        {sorted.map(({ id, title, state, detail, findings }, index) => (
          <StateRow
            key={id}
            data-requirement={id}
            data-state={state}
            look={LOOKS[state]}
            title={title}
            detail={detail}
          >
            <JoinFindings findings={findings} openFirst={index === 0 && state === 'failed'} />
          </StateRow>
        ))}
      </StateList>
    </>
  );
}
