import type { PingFigures, ProbeOutcome } from './link-evidence';

const FAILURES = ['underlay-down', 'overlay-down', 'full-size-lost', 'lossy'] as const;

export type Failure = (typeof FAILURES)[number];

export const isFailure = (outcome: ProbeOutcome): outcome is Failure =>
  FAILURES.some((failure) => failure === outcome);

export const isDown = (outcome: ProbeOutcome): boolean =>
  outcome === 'underlay-down' || outcome === 'overlay-down';

export const isAnswered = (pings: PingFigures | undefined): boolean => pings?.result === 'answered';

export const isLost = (pings: PingFigures | undefined): boolean =>
  pings !== undefined && pings.result !== 'answered' && pings.result !== 'not-run';

const RESULTS: Record<PingFigures['result'], string> = {
  answered: 'answered',
  timeout: 'no answer',
  unreachable: 'unreachable',
  'too-large': 'too large',
  'not-run': 'not run',
};

export function describePings({ result, loss }: PingFigures): string {
  return result === 'answered' && loss ? `${Math.round(loss * 100)}% lost` : RESULTS[result];
}

export const pairKey = (from: string, to: string): string => `${from}\n${to}`;
