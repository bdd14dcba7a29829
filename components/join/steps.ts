import { JOIN_STEPS, type Join, type JoinStep, type Requirement } from '@/lib/join/types';

export const STEP_TITLES: Record<JoinStep, string> = {
  node: 'The node',
  replace: 'The old master',
  cluster: 'Cluster check',
  host: 'Host check',
  command: 'The command',
  progress: 'Progress',
  result: 'Result',
};

export const stepsOf = (replaces: string | null): JoinStep[] =>
  JOIN_STEPS.filter((step) => step !== 'replace' || replaces !== null);

export const hasEnded = ({ state }: Join): boolean => state === 'joined' || state === 'cancelled';

const anyFailed = (requirements: Requirement[]) => requirements.some(({ state }) => state === 'failed');

export const hostPasses = ({ hostReadiness }: Join): boolean =>
  hostReadiness !== null && !anyFailed(hostReadiness.requirements);

/** Whether the operator can go on from a step. */
export function isPassable(join: Join, step: JoinStep): boolean {
  if (join.state === 'joined') return true;
  if (join.state === 'joining') return step !== 'progress';
  switch (step) {
    case 'node':
      return true;
    case 'replace':
      return !join.replacement?.some(({ name, state }) => name === 'join' && state === 'locked');
    case 'cluster':
      return !anyFailed(join.clusterReadiness.requirements);
    case 'host':
      return join.hostSkipped || hostPasses(join);
    default:
      return false;
  }
}

/** The steps up to the first that cannot be passed. */
export function openSteps(join: Join): JoinStep[] {
  const steps = stepsOf(join.replaces);
  const blocked = steps.findIndex((step) => !isPassable(join, step));
  return blocked < 0 ? steps : steps.slice(0, blocked + 1);
}

/** What each step is given. */
export interface StepProps {
  join: Join;
  onNext: () => void;
  onBack: () => void;
}
