import type { Evidence } from '@/lib/evidence/evidence';
import type { Topology } from '@/lib/topology/topology';
import type { Newcomer, ReplacementStep } from './types';

export interface ReplacementInput {
  newcomer: Newcomer;
  topology: Topology;
  /** What the operator has pasted, oldest first. */
  pasted: Evidence;
  confirmed: ReplacementStep['name'][];
  /** The join's command has been given, so a Node or member with the dead master's name is the new one. */
  issued: boolean;
  joined: boolean;
}

export interface Replacing extends ReplacementInput {
  dead: string;
}

/** How one step stands, whatever the steps before it. */
export type Standing = Pick<ReplacementStep, 'state' | 'detail'> &
  Partial<Pick<ReplacementStep, 'steps' | 'warning' | 'takesPaste'>>;

/** For a step whose effect Plumbline cannot see, the operator's word is enough to go on. */
export function unseen(
  name: ReplacementStep['name'],
  { confirmed }: Replacing,
  waiting: Omit<Standing, 'state'>,
): Standing {
  return confirmed.includes(name)
    ? {
        ...waiting,
        state: 'unconfirmed',
        detail: 'You said so. Plumbline has not seen it.',
        takesPaste: true,
      }
    : { ...waiting, state: 'waiting', takesPaste: true };
}
