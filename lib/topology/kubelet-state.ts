import { kubeletUnit } from './kubelet';
import { quoteEvent, quoteHost, type Quote } from './quote';
import type { Origin } from '@/lib/evidence/evidence';
import type { EventType } from '@/lib/evidence/facts';
import { originOf, type Known } from '@/lib/evidence/known';
import { isLater } from '@/lib/evidence/order';
import { INSTALLER_UNITS, INSTALLER_PROGRAMS } from '@/lib/knowledge/installers';
import { eventsOn, runs, serviceOn } from './host';
import type { Machine } from './machines';
import { hasJoined } from './membership';
import { conditionOf, isOutdated } from './node-status';
import { isReadySince, standing } from './standing';
import type { Topology } from './topology';

const UNITS = ['kubelet', ...INSTALLER_UNITS];

export const RECOVERIES = ['kubelet-started', 'join-completed', 'kubeadm-initialised', 'rancher-up'] as const;

export interface Stopped {
  name: string;
  machine: Machine;
  /** It starts and exits, rather than having been stopped. */
  exits: boolean;
  disabled: boolean;
  /** Its own last words are in the evidence. */
  saidWhy: boolean;
  /** systemd shows that it was stopped, or never started. */
  inactive: boolean;
  quotes: Quote[];
}

/** Its last failure in the log, unless it has started since. */
function lastFailure({ facts }: Topology, name: string): Known<'event'> | undefined {
  const starts = eventsOn(facts.host(name), ...RECOVERIES);
  const failed = eventsOn(facts.host(name), 'unit-failed').find(
    ({ subject = '', origin }) =>
      UNITS.includes(subject) && !starts.some((start) => isLater(start.origin, origin)),
  );
  const open = (type: EventType) => standing(facts.host(name), type, ...RECOVERIES, 'kubeadm-reset');
  return open('kubelet-exited') ?? failed ?? open('kubeadm-kubelet-silent');
}

/** What the host's present state says: quotes when it is down, none when it runs, undefined when unknown. */
export function stateQuotes({ facts }: Topology, name: string): Quote[] | undefined {
  const services = UNITS.flatMap((unit) => serviceOn(facts.host(name), unit) ?? [])
    .filter(({ state }) => state && state !== 'absent')
    // systemd waits for k3s to be ready, but not for a kubelet: that is "activating" only between tries.
    .map((service) =>
      service.unit === 'kubelet' && service.state === 'starting'
        ? { ...service, state: 'restarting' }
        : service,
    );
  const process = runs(facts.host(name), 'kubelet', ...INSTALLER_PROGRAMS);
  const troubled = services.find(({ state }) => state === 'restarting' || state === 'failed');
  if (process?.is)
    return troubled?.state === 'restarting'
      ? [quoteHost(originOf(troubled, 'state'), `${troubled.unit}.service: restarting`, 'restarting')]
      : [];
  if (!process && services.some(({ state }) => state === 'active')) return [];
  // systemctl calls a unit that does not exist inactive, too.
  const service =
    troubled ?? services.find(({ enabled }) => enabled) ?? services.find(({ unit }) => unit === 'kubelet');
  const quotes = [
    ...(service && service.state !== 'starting'
      ? [quoteHost(originOf(service, 'state'), `${service.unit}.service: ${service.state}`, service.state)]
      : []),
    ...(process ? [quoteHost(process.origin, 'No kubelet is among its processes.')] : []),
  ];
  return quotes.length > 0 ? quotes : undefined;
}

export function stoppedOn(machine: Machine, topology: Topology): Stopped[] {
  const { install } = topology;
  const { name } = machine;
  const state = stateQuotes(topology, name);
  const failure = lastFailure(topology, name);
  const joined = hasJoined(machine);
  const isDown = state ? state.length > 0 : failure && conditionOf(machine, 'Ready')?.status !== 'True';
  // Until its host joins, a packaged kubelet exits every ten seconds by design.
  const shouldRun = joined ?? failure?.type === 'kubelet-exited';
  if (!isDown || !shouldRun || (state?.[0] && isOutdated(state[0].origin, machine))) return [];
  const service = serviceOn(machine.facts, kubeletUnit(machine, install));
  const exits = service?.state === undefined ? failure !== undefined : service.state !== 'inactive';
  const quotes = [...(state ?? []), ...(failure && exits ? [quoteEvent(failure)] : [])];
  return [
    {
      name,
      machine,
      exits,
      quotes,
      inactive: service?.state === 'inactive',
      disabled: service?.enabled === false,
      saidWhy: exits && failure?.type === 'kubelet-exited',
    },
  ];
}

/** Whether something that would keep the kubelet from starting is shown to be over. */
export function hasRecovered(machine: Machine, seen: Origin): boolean {
  const service = serviceOn(machine.facts, 'kubelet');
  return (
    isReadySince(machine, seen) ||
    (service?.state === 'active' && isLater(originOf(service, 'state'), seen)) ||
    eventsOn(machine.facts, ...RECOVERIES).some(({ origin }) => isLater(origin, seen))
  );
}

/** The newest of these messages, unless the kubelet has since started, or exited for another reason. */
export function startFailure(machine: Machine, ...types: EventType[]): Known<'event'> | undefined {
  const last = standing(machine.facts, types, 'kubelet-gave-reason', RECOVERIES);
  return last && !hasRecovered(machine, last.origin) ? last : undefined;
}

/** For a setting that would keep the kubelet from starting: the kubelet is shown to run all the same. */
export function runsDespite(topology: Topology, machine: Machine, setting: Origin): boolean {
  if (stoppedOn(machine, topology).length > 0) return false;
  return stateQuotes(topology, machine.name)?.length === 0 || hasRecovered(machine, setting);
}
