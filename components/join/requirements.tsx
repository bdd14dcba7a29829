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

/** A title reads as if it held, so one that does not hold must say so. */
const PREFIXES: Record<Requirement['state'], string> = {
  failed: 'Required: ',
  warning: 'Advised: ',
  unknown: '',
  met: '',
};

const inState = (requirements: Requirement[], wanted: Requirement['state']) =>
  requirements.filter(({ state }) => state === wanted);

interface Props {
  /** "The cluster", or the host's name. */
  subject: string;
  requirements: Requirement[];
}

function Verdict({ subject, requirements }: Props) {
  const [failure, ...others] = inState(requirements, 'failed');
  const warnings = inState(requirements, 'warning').length;
  const unknown = inState(requirements, 'unknown').length;
  if (failure) {
    return (
      <Notice tone="error">
        <strong className="font-semibold">{subject} is not ready.</strong> {failure.detail}
        {others.length > 0 &&
          ` ${count(others.length, 'more requirement is', 'more requirements are')} not met.`}
      </Notice>
    );
  }
  if (!warnings && !unknown) return <Notice tone="ok">{subject} is ready.</Notice>;
  return (
    <Notice tone={warnings ? 'warning' : 'unknown'}>
      Nothing that was seen blocks the join.
      {warnings > 0 && ` Read the ${warnings === 1 ? 'warning' : 'warnings'} first.`}
      {unknown > 0 && ` ${count(unknown, 'requirement')} could not be checked.`}
    </Notice>
  );
}

export function Requirements({ subject, requirements }: Props) {
  const sorted = WORST_FIRST.flatMap((state) => inState(requirements, state));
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
            title={PREFIXES[state] + title}
            detail={findings.some((finding) => detail === `${finding.title}.`) ? '' : detail}
          >
            <JoinFindings findings={findings} openFirst={index === 0 && state === 'failed'} />
          </StateRow>
        ))}
      </StateList>
    </>
  );
}
