import type { EventType } from '@/lib/evidence/facts';
import type { Known } from '@/lib/evidence/known';
import { programOf } from '@/lib/knowledge/programs';
import { eventsOn } from '@/lib/topology/host';
import { standing } from '@/lib/topology/standing';
import type { Machine } from '@/lib/topology/machines';
import { conditionOf } from '@/lib/topology/node-status';
import { type Topology, describedHosts } from '@/lib/topology/topology';

/** A host, and the message at which its join stopped. */
export interface Stalled {
  name: string;
  machine: Machine;
  event: Known<'event'>;
}

/** A join stops at the first of these that it meets, so a later one belongs to a later try. */
const DISCOVERY_RESULTS: EventType[] = [
  'join-token-malformed',
  'join-hash-missing',
  'join-hash-malformed',
  'join-api-unreachable',
  'join-token-unsigned',
  'join-token-wrong',
  'join-hash-unpinned',
  'join-discovered',
  'join-certs-unavailable',
  'join-no-endpoint',
];

export const isReady = (machine: Machine): boolean => conditionOf(machine, 'Ready')?.status === 'True';

export const runOn = ({ facts }: Topology, host: string, verb: 'init' | 'join') =>
  facts
    .host(host)
    .on('kubeadmRun')
    .find((run) => run.verb === verb);

/** The joins whose last result is one of these, on hosts that have not become Ready since. */
export function stalledAt(topology: Topology, ...types: EventType[]): Stalled[] {
  const endedBy = DISCOVERY_RESULTS.filter((type) => !types.includes(type));
  return describedHosts(topology).flatMap((machine) => {
    const { name } = machine;
    const event = standing(machine.facts, types, 'join-completed', 'join-certs-downloaded', endedBy);
    return event && !isReady(machine) ? { name, machine, event } : [];
  });
}

export interface UnreachableJoin extends Stalled {
  /** As "host:port". */
  endpoint: string | undefined;
  how: 'refused' | 'timeout' | 'no-route' | undefined;
}

function howOf(words: string | undefined): UnreachableJoin['how'] {
  if (!words) return undefined;
  if (words === 'refused') return words;
  return /route|unreachable/.test(words) ? 'no-route' : 'timeout';
}

/** The joins that got no answer from the API server. */
export const unreachableJoins = (topology: Topology): UnreachableJoin[] =>
  stalledAt(topology, 'join-api-unreachable').map((join) => {
    const told = eventsOn(topology.facts.host(join.name), 'join-api-unreachable').findLast(
      ({ subject }) => subject,
    );
    const event = join.event.subject ? join.event : (told ?? join.event);
    return {
      ...join,
      event,
      endpoint: event.subject ?? runOn(topology, join.name, 'join')?.endpoint,
      how: howOf(event.values?.how),
    };
  });

export const sawJoin = ({ facts }: Topology): boolean =>
  facts.all('event').some(({ type }) => programOf(type) === 'kubeadm-join');
