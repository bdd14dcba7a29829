/** What runtimes and kubelets log of the pod network, with the machine that each message is about. */
import type { Quote } from '@/lib/checks/finding';
import { quoteEvent, quoteReady } from '@/lib/checks/quote';
import type { EventType } from '@/lib/evidence/facts';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import { originOf, type Known } from '@/lib/evidence/known';
import { contains, parseRange } from '@/lib/net/range';
import { eventsOn } from '@/lib/topology/host';
import { isLater, isSince } from '@/lib/evidence/order';
import { standing } from '@/lib/topology/standing';
import type { Machine } from '@/lib/topology/machines';
import { conditionOf, lacksCniConfig } from '@/lib/topology/node-status';
import type { Topology } from '@/lib/topology/topology';
import { only } from '@/lib/util/collections';

export interface Failure {
  name: string;
  machine: Machine;
  event: Known<'event'>;
}

export const waitsForSandbox = ({ stuckOn }: Known<'pod'>): boolean => stuckOn === 'ContainerCreating';

export function podsStartAgain({ facts }: Topology, event: Known<'event'>): boolean {
  const { host = '', locator } = event.origin;
  const started = eventsOn(facts.host(host), 'pod-started');
  if (started.some(({ origin }) => origin.locator === locator && isLater(origin, event.origin))) return true;
  const pods = facts.all('pod');
  if (pods.some(waitsForSandbox)) return false;
  const listing = facts.wholeListing('pod');
  if (listing && isSince(listing, event.origin)) return pods.every(({ phase }) => phase !== 'Pending');
  const described = pods.find(({ name }) => locator.split(/[ /]/).includes(name));
  return described?.ready === true && isSince(originOf(described, 'ready'), event.origin);
}

/** A message with no host is of the node whose range it names, of the one where pods wait, or of the only one. */
function guessMachine({ machines, network }: Topology, address = ''): Machine | undefined {
  const named = parseRange(address);
  return (
    only(network.blocks.filter(({ cidr }) => named && contains(cidr, named)))?.machine ??
    only(machines.all.filter(({ pods }) => pods.some(waitsForSandbox))) ??
    only(machines.nodes) ??
    only(machines.all.filter(({ name }) => name !== UNNAMED_HOST))
  );
}

/** The failures to give a pod its network that nothing later shows to be over. */
export function sandboxFailures(topology: Topology, wanted: (type: EventType) => boolean): Failure[] {
  return topology.facts.all('event').flatMap((event) => {
    if (!wanted(event.type) || podsStartAgain(topology, event)) return [];
    const { host } = event.origin;
    const guessed =
      host === UNNAMED_HOST && guessMachine(topology, event.values?.wanted ?? event.values?.first);
    const machine = guessed || topology.machines.named(host);
    return machine ? { name: machine.name, machine, event } : [];
  });
}

/** What shows that a machine's kubelet has no pod network: its Node's condition, or its log. */
export function uninitialised(machine: Machine, { facts, machines }: Topology): Quote[] {
  const node = machines.nodeNamed(machine.name);
  if (node && lacksCniConfig(node)) return quoteReady(node);
  const ready = conditionOf(machine, 'Ready');
  if (ready && (ready.status !== 'False' || ready.message)) return [];
  // A message with no host belongs to the nodes that are not Ready, where any are listed.
  if (machine.name === UNNAMED_HOST && machines.nodes.some((listed) => conditionOf(listed, 'Ready')))
    return [];
  const hosts = ready ? [machine.name, UNNAMED_HOST] : [machine.name];
  const event = hosts
    .map((host) => standing(facts.host(host), 'cni-uninitialised', 'cni-initialised'))
    .find(Boolean);
  return event ? [quoteEvent(event)] : [];
}
