/** Whether a fault that was logged still stands. */
import type { Origin } from '@/lib/evidence/evidence';
import type { FactIndex } from '@/lib/evidence/fact-index';
import type { HostFacts } from '@/lib/evidence/host-facts';
import type { EventType } from '@/lib/evidence/facts';
import { originOf, type Known } from '@/lib/evidence/known';
import { isLater, newestOf, order } from '@/lib/evidence/order';
import { eventsOn } from './host';
import type { Machine } from './machines';
import { conditionOf } from './node-status';

type Types = EventType | readonly EventType[];

/**
 * The event, unless one of `ends` came after it. Beside one that may have, it is in doubt, and a
 * finding that rests on it is only likely.
 */
export function unlessEnded(
  event: Known<'event'>,
  ends: readonly { origin: Origin }[],
): Known<'event'> | undefined {
  const orders = ends.map(({ origin }) =>
    origin.source === event.origin.source && origin.line === event.origin.line
      ? 'before'
      : order(origin, event.origin),
  );
  if (orders.includes('after')) return undefined;
  return orders.includes('unknown') ? { ...event, doubt: event.doubt ?? 'order' } : event;
}

/** The newest time that a host said one of these, unless it has since said one of `endedBy`. */
export function standing(facts: HostFacts, said: Types, ...endedBy: Types[]): Known<'event'> | undefined {
  const last = newestOf(eventsOn(facts, ...[said].flat()));
  return last && unlessEnded(last, eventsOn(facts, ...endedBy.flat()));
}

/** Each time that any host said one of these, and has not since said one of `endedBy`. */
export const allStanding = (facts: FactIndex, said: Types, ...endedBy: Types[]): Known<'event'>[] =>
  facts
    .all('event')
    .filter(({ type }) => [said].flat().includes(type))
    .flatMap(
      (event) => unlessEnded(event, eventsOn(facts.host(event.origin.host ?? ''), ...endedBy.flat())) ?? [],
    );

/** Its Node is Ready, and that was not read before `seen`. */
export const isReadySince = (machine: Machine, seen: Origin): boolean =>
  machine.node !== undefined &&
  conditionOf(machine, 'Ready')?.status === 'True' &&
  !isLater(seen, originOf(machine.node, 'conditions'));

/** The newest such message, unless flannel started or a join completed after it. */
export const complaintOn = ({ facts }: Machine, type: EventType): Known<'event'> | undefined =>
  standing(facts, type, 'flannel-started', 'join-completed');
