import type { FactIndex } from '@/lib/evidence/fact-index';
import type { Known } from '@/lib/evidence/known';
import type { FailureCode } from '@/lib/evidence/facts';
import { portOf } from '@/lib/net/ports';
import { hostOf, isLoopbackHost } from '@/lib/net/scope';
import type { Quote } from '@/lib/topology/quote';
import { groupBy } from '@/lib/util/collections';
import type { Seat } from './roster';
import { hostsOf } from './settings';
import type { Machines } from '@/lib/topology/machines';

export type Endpoint = Known<'etcdEndpoint'>;

export const answers = (endpoint: Endpoint): boolean => !endpoint.failure;

export const isPasted = ({ origin }: Endpoint): boolean => origin.line !== undefined;

/** One endpoint may have been asked several things, and again after a repair. */
function lastWordOf(endpoint: Endpoint): Endpoint {
  const { failure, fieldOrigins = {}, leaderId, version, committed } = endpoint;
  const answersSince = 'failure' in fieldOrigins;
  if (committed && !('committed' in fieldOrigins))
    return { ...endpoint, failure: undefined, leaderless: undefined, leaderId: leaderId ?? undefined };
  if (!failure) return endpoint;
  // A member without a leader gives its status, and lets a health check time out.
  if (failure.code === 'timeout' && version && !leaderId)
    return { ...endpoint, failure: undefined, committed: undefined, leaderId: null, leaderless: true };
  return answersSince ? { ...endpoint, failure: undefined } : endpoint;
}

export const endpointsIn = (facts: FactIndex): Endpoint[] => facts.all('etcdEndpoint').map(lastWordOf);

export const quoteFailure = ({ origin, endpoint, failure }: Endpoint, mark?: string): Quote => ({
  origin,
  subject: `etcd endpoint ${endpoint}`,
  text: failure?.message ?? '',
  mark,
});

const SILENCE: FailureCode[] = ['refused', 'timeout', 'no-route', 'reset'];

/** Any other failure shows that something runs there, or that the mistake is ours. */
export const isSilent = ({ failure }: Endpoint): boolean => !!failure && SILENCE.includes(failure.code);

/** Where endpoints disagree, the cluster that most of them belong to, and then the larger one. */
export function mainClusterId(facts: FactIndex): string | undefined {
  const answering = groupBy(endpointsIn(facts).filter(answers), ({ clusterId }) => clusterId);
  const members = groupBy(facts.all('etcdMember'), ({ clusterId }) => clusterId);
  const lead = (groups: Map<string, unknown[]>, a: string, b: string) =>
    (groups.get(b)?.length ?? 0) - (groups.get(a)?.length ?? 0);
  const ids = [...answering.keys(), ...members.keys()];
  return ids.sort((a, b) => lead(answering, a, b) || lead(members, a, b))[0];
}

const namesOf = ({ endpoint, addresses = [] }: Endpoint) => [...hostsOf([endpoint]), ...addresses];

/** Whether the endpoint is one that the member advertises, by that very name. */
export const isAdvertised = ({ endpoint }: Endpoint, clientUrls: readonly string[]): boolean =>
  clientUrls.some((url) => hostOf(url) === hostOf(endpoint) && portOf(url) === portOf(endpoint));

/** Ways to tell whose an endpoint is, the surest first. */
function clues(machines: Machines): ((endpoint: Endpoint, seat: Seat) => boolean)[] {
  const onItsPort = ({ endpoint }: Endpoint, { clientUrls }: Seat) =>
    clientUrls.filter((url) => portOf(url) === portOf(endpoint));
  return [
    (endpoint, seat) => seat.id !== null && endpoint.memberId === seat.id,
    (endpoint, seat) => endpoint.local === true && machines.find(...namesOf(endpoint)) === seat.machine,
    (endpoint, seat) => isAdvertised(endpoint, seat.clientUrls),
    (endpoint, seat) => hostsOf(onItsPort(endpoint, seat)).some((host) => namesOf(endpoint).includes(host)),
    (endpoint, seat) =>
      machines.find(...namesOf(endpoint).filter((name) => !isLoopbackHost(name))) === seat.machine &&
      (seat.clientUrls.length === 0 || onItsPort(endpoint, seat).length > 0),
  ];
}

/**
 * When the members all answer under names that they do not advertise, and one member and one silent
 * endpoint are left over, those two belong together.
 */
function byElimination(matched: Map<Seat, Endpoint>, seats: Seat[], unmatched: Endpoint[]): void {
  const [seat, ...otherSeats] = seats.filter((each) => !matched.has(each));
  const [endpoint, ...otherEndpoints] = unmatched;
  if (!seat || !endpoint || otherSeats.length > 0 || otherEndpoints.length > 0 || matched.size === 0) return;
  const allRenamed = [...matched].every(
    ([{ clientUrls }, each]) => answers(each) && !isAdvertised(each, clientUrls),
  );
  if (allRenamed && isSilent(endpoint)) matched.set(seat, endpoint);
}

/** Each member's configured endpoint. Of several, one that answers counts. */
export function matchEndpoints(
  seats: Seat[],
  endpoints: Endpoint[],
  machines: Machines,
): Map<Seat, Endpoint> {
  const matched = new Map<Seat, Endpoint>();
  const unmatched: Endpoint[] = [];
  for (const endpoint of [...endpoints.filter(answers), ...endpoints.filter((each) => !answers(each))]) {
    const fitting = clues(machines).map((fits) => seats.filter((seat) => fits(endpoint, seat)));
    const seat = fitting.find((found) => found.length === 1)?.[0];
    if (!seat) unmatched.push(endpoint);
    else if (!matched.has(seat)) matched.set(seat, endpoint);
  }
  byElimination(matched, seats, unmatched);
  return matched;
}
