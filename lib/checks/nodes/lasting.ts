/** Whether what the evidence once showed still holds at its end. */
import type { Origin } from '@/lib/evidence/evidence';
import type { FactIndex } from '@/lib/evidence/fact-index';
import type { EventType } from '@/lib/evidence/facts';
import { originOf, type Known } from '@/lib/evidence/known';
import { eventsOn, isLater } from '@/lib/topology/host';
import type { Machine } from '@/lib/topology/machines';
import { conditionOf } from '@/lib/topology/node-status';

/** A host report prints the present state above its logs; in a paste, what is further down is newer. */
export const isNewerThanLog = (state: Origin, logged: Origin): boolean =>
  state.time !== null || isLater(state, logged);

/** Its Node is Ready, and that was not read before `seen`. */
export function isReadySince(machine: Machine, seen: Origin): boolean {
  if (!machine.node || conditionOf(machine, 'Ready')?.status !== 'True') return false;
  const read = originOf(machine.node, 'conditions');
  const wasReadBefore =
    read.time && seen.time ? Date.parse(read.time) < Date.parse(seen.time) : isLater(seen, read);
  return !wasReadBefore;
}

/** The newest event of any of these types, unless one of `endedBy` came after it. */
export function newestEvent(
  facts: FactIndex,
  host: string,
  types: readonly EventType[],
  endedBy: readonly EventType[] = [],
): Known<'event'> | undefined {
  const [first, ...others] = eventsOn(facts, host, ...types);
  if (!first) return undefined;
  const last = others.reduce((a, b) => (isLater(b.origin, a.origin) ? b : a), first);
  return eventsOn(facts, host, ...endedBy).some(({ origin }) => isLater(origin, last.origin))
    ? undefined
    : last;
}
