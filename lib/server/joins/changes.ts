import type { JoinStep, Newcomer, ReplacementStep } from '@/lib/join/types';
import type { Refused } from '@/lib/server/errors';
import type { JoinRecord } from '@/lib/store/join-store';
import { unique } from '@/lib/util/collections';
import { now } from './record';

/** The body of PATCH /api/v1/joins/:id. */
export interface JoinChanges extends Partial<Omit<Newcomer, 'replaces'>> {
  step?: JoinStep;
  hostSkipped?: boolean;
  ran?: true;
  confirm?: ReplacementStep['name'];
}

const wrongState = (message: string): Refused => ({ refused: 'wrong-state', message });

/** The fields of the record that a request changes, or why it cannot. */
export function changedBy(record: JoinRecord, changes: JoinChanges): Partial<JoinRecord> | Refused {
  const { step = record.step, hostSkipped, ran, confirm, ...described } = changes;
  const newcomer = { ...record.newcomer, ...described };
  const isAnother = JSON.stringify(newcomer) !== JSON.stringify(record.newcomer);
  if (isAnother && record.state !== 'draft')
    return wrongState('The node can be changed only until its command is given. Start another join.');
  if (newcomer.replaces && newcomer.role !== 'control-plane')
    return wrongState('Only a control-plane node can replace a master.');
  if (ran && !record.issued) return wrongState('No command has been given yet.');
  if (confirm && !newcomer.replaces) return wrongState('This join replaces no master.');
  return {
    step,
    newcomer,
    // The choice to skip was made for the node as it was then described.
    hostSkipped: hostSkipped ?? (record.hostSkipped && !isAnother),
    ranAt: ran ? now() : record.ranAt,
    confirmed: confirm ? unique([...record.confirmed, confirm]) : record.confirmed,
  };
}
