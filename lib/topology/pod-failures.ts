/** What runtimes and kubelets log of pods that get no network, and which machine each message is about. */
import type { FactIndex } from '@/lib/evidence/fact-index';
import type { EventType } from '@/lib/evidence/facts';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import { originOf, type Known } from '@/lib/evidence/known';
import { isLater, isSince, newestOf } from '@/lib/evidence/order';
import { failsPod } from '@/lib/knowledge/programs';
import { contains, parseRange } from '@/lib/net/range';
import { groupBy, only } from '@/lib/util/collections';
import type { NetworkInput, PodNetwork } from './cni/pod-network';
import { eventsOn } from './host';
import type { Machine } from './machines';
import { unlessEnded } from './standing';

export const waitsForSandbox = ({ stuckOn }: Known<'pod'>): boolean => stuckOn === 'ContainerCreating';

export const podFailuresOn = ({ podFailures }: Machine, type: EventType): Known<'event'>[] =>
  podFailures.filter((event) => event.type === type);

/** The newest of them, unless the machine has since said one of `endedBy`. */
export function standingPodFailure(machine: Machine, type: EventType, ...endedBy: EventType[]) {
  const last = newestOf(podFailuresOn(machine, type));
  return last && unlessEnded(last, eventsOn(machine.facts, ...endedBy));
}

function withoutEnded(events: Known<'event'>[], facts: FactIndex): Known<'event'>[] {
  const pods = facts.all('pod');
  const [someWait, somePend] = [pods.some(waitsForSandbox), pods.some(({ phase }) => phase === 'Pending')];
  const podsNamed = groupBy(pods, ({ name }) => name);
  const listing = facts.wholeListing('pod');
  return events.filter(({ origin }) => {
    const started = eventsOn(facts.host(origin.host ?? ''), 'pod-started');
    if (started.some((start) => start.origin.locator === origin.locator && isLater(start.origin, origin)))
      return false;
    if (someWait) return true;
    if (listing && isSince(listing, origin)) return somePend;
    const [described] = origin.locator.split(/[ /]/).flatMap((word) => podsNamed.get(word) ?? []);
    return !(described?.ready && isSince(originOf(described, 'ready'), origin));
  });
}

/** A message with no host is of the node whose range it names, of the one where pods wait, or of the only one. */
export function placePodFailures({ facts, machines }: NetworkInput, { blocks }: PodNetwork): void {
  const logged = facts.all('event').filter(({ type }) => failsPod(type));
  if (logged.length === 0) return;
  const likeliest =
    only(machines.all.filter(({ pods }) => pods.some(waitsForSandbox))) ??
    only(machines.nodes) ??
    only(machines.all.filter(({ name }) => name !== UNNAMED_HOST));
  function guess({ values }: Known<'event'>): Machine | undefined {
    const named = parseRange(values?.wanted ?? values?.first ?? '');
    return (named && only(blocks.filter(({ cidr }) => contains(cidr, named)))?.machine) || likeliest;
  }
  const machineOf = (event: Known<'event'>) =>
    (event.origin.host === UNNAMED_HOST ? guess(event) : undefined) ?? machines.named(event.origin.host);
  for (const [machine, podFailures] of groupBy(withoutEnded(logged, facts), machineOf))
    if (machine) machines.amend(machine, { podFailures });
}
