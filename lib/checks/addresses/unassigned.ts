/** The nodes that have no pod range, by their Node or by their CNI's own word. */
import { quoteEvent, quoteNode, type Quote } from '@/lib/topology/quote';
import type { EventType } from '@/lib/evidence/facts';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import { originOf, type Known } from '@/lib/evidence/known';
import { agentPodOn } from '@/lib/topology/cni/agents';
import { mayWaitForPodCidrs } from '@/lib/topology/cni/cilium';
import { eventsOn } from '@/lib/topology/host';
import { isLater, isSince } from '@/lib/evidence/order';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { groupBy } from '@/lib/util/collections';
import { nodesWithoutBlock } from '@/lib/topology/cni/capacity';

export interface Unassigned {
  name: string;
  /** Absent for a node that only a message names. */
  machine: Machine | undefined;
  quotes: Quote[];
}

function isOver(event: Known<'event'>, machine: Machine | undefined, { facts, network }: Topology): boolean {
  const started = eventsOn(facts.host(event.origin.host ?? ''), 'flannel-started');
  const pod = machine && agentPodOn(machine, network.agents);
  return (
    started.some(({ origin }) => isLater(origin, event.origin)) ||
    (pod?.ready === true && isSince(originOf(pod, 'ready'), event.origin))
  );
}

/** The nodes that messages of these types are about, unless their CNI has started since. */
export function complainers(topology: Topology, ...types: EventType[]): Unassigned[] {
  const { facts, machines } = topology;
  return facts.all('event').flatMap((event) => {
    if (!types.includes(event.type)) return [];
    const name = event.values?.node ?? event.origin.host ?? '';
    const machine = machines.find(name);
    return isOver(event, machine, topology)
      ? []
      : { name: machine?.name ?? name, machine, quotes: [quoteEvent(event)] };
  });
}

export const byNode = (entries: Unassigned[]): Unassigned[] =>
  [...groupBy(entries, ({ name }) => name).values()].map((alike) => ({
    ...alike[0],
    quotes: alike.flatMap(({ quotes }) => quotes),
  }));

/** Drops those whose Node has a podCIDR by now. */
function stillWithout(entries: Unassigned[], { facts }: Topology): Unassigned[] {
  const assigned = groupBy(facts.all('event'), ({ type, subject }) =>
    type === 'pod-cidr-assigned' ? subject : undefined,
  );
  return entries.filter(({ name, machine, quotes: [quote] }) => {
    const isEarlier = ({ origin }: Known<'event'>) => quote && isLater(quote.origin, origin);
    return !machine?.node?.podCidrs?.length && (assigned.get(name) ?? []).every(isEarlier);
  });
}

export function unassignedNodes(topology: Topology): Unassigned[] {
  const { network, facts } = topology;
  const mayUseNodes = network.ipam === 'podCIDR' || mayWaitForPodCidrs(facts, network);
  const cilium = mayUseNodes ? complainers(topology, 'cilium-lacks-ipv4-range') : [];
  const listed = network.ipam === 'podCIDR' || cilium.length > 0 ? nodesWithoutBlock(topology) : [];
  const complaining = stillWithout([...complainers(topology, 'pod-cidr-missing'), ...cilium], topology);
  const unset = listed.flatMap((machine) =>
    network.ipam === 'podCIDR' || machine.node.podCidrs?.length === 0
      ? { name: machine.name, machine, quotes: [quoteNode(machine, 'podCidrs', 'spec.podCIDR', 'not set')] }
      : [],
  );
  // A log that names no node is from one of those.
  return byNode([...complaining.filter(({ name }) => name !== UNNAMED_HOST || unset.length === 0), ...unset]);
}

/** What the allocator itself says, for nodes that still wait. */
export function exhaustionMessages(topology: Topology): Known<'event'>[] {
  const { facts, machines } = topology;
  const ofType = (wanted: EventType) => facts.all('event').filter(({ type }) => type === wanted);
  if (topology.network.ipam === 'cilium') {
    const holders = new Set(topology.network.blocks.map(({ holder }) => holder));
    return ofType('cilium-pool-full').filter(({ values }) => !holders.has(values?.node ?? ''));
  }
  const events = ofType('pod-cidrs-exhausted');
  const isWaiting = (event: Known<'event'>) => {
    const name = event.values?.node ?? '';
    return (
      stillWithout([{ name, machine: machines.find(name), quotes: [quoteEvent(event)] }], topology).length > 0
    );
  };
  const named = events.filter(({ values }) => values?.node);
  const allHaveOne = facts.wholeListing('node') && machines.nodes.every(({ node }) => node.podCidrs?.length);
  if (allHaveOne && topology.network.ipam !== 'flannel-etcd') return [];
  return named.length > 0 ? named.filter(isWaiting) : events;
}
