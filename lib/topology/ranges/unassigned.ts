/** The nodes that have no pod range, by their Node or by their CNI's own word. */
import { FactIndex } from '@/lib/evidence/fact-index';
import { quoteEvent, quoteNode, type Quote } from '@/lib/topology/quote';
import type { EventType } from '@/lib/evidence/facts';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import { originOf, type Known } from '@/lib/evidence/known';
import { agentPodOn } from '@/lib/topology/cni/agents';
import { mayWaitForPodCidrs } from '@/lib/topology/cni/cilium';
import { isSince } from '@/lib/evidence/order';
import type { Machine, NodeMachine } from '@/lib/topology/machines';
import { allStanding, unlessEnded } from '@/lib/topology/standing';
import type { Topology } from '@/lib/topology/topology';
import { groupBy } from '@/lib/util/collections';
import { nodesWithoutBlock } from '@/lib/topology/cni/capacity';
import { memoise } from '@/lib/util/memoise';

export interface Unassigned {
  name: string;
  /** Absent for a node that only a message names. */
  machine: Machine | undefined;
  quotes: Quote[];
}

/** The nodes that messages of this type are about, unless their CNI has started since. */
export function complainers({ facts, machines, network }: Topology, type: EventType) {
  return allStanding(facts, type, 'flannel-started').flatMap((event) => {
    const name = event.values?.node ?? event.origin.host ?? '';
    const machine = machines.find(name);
    const pod = machine && agentPodOn(machine, network.agents);
    if (pod?.ready && isSince(originOf(pod, 'ready'), event.origin)) return [];
    return { name: machine?.name ?? name, machine, event, quotes: [quoteEvent(event)] };
  });
}

export const byItsNode = (machine: NodeMachine, key: string, value: string): Unassigned => ({
  name: machine.name,
  machine,
  quotes: [quoteNode(machine, 'podCidrs', key, value)],
});

export const byNode = (entries: Unassigned[]): Unassigned[] =>
  [...groupBy(entries, ({ name }) => name).values()].map((alike) => ({
    ...alike[0],
    quotes: alike.flatMap(({ quotes }) => quotes),
  }));

const assignmentsIn = memoise((facts: FactIndex) =>
  groupBy(allStanding(facts, 'pod-cidr-assigned'), ({ subject }) => subject),
);

/** The message, unless that node has a podCIDR by now. */
const unlessAssigned = (event: Known<'event'>, name: string, { facts, machines }: Topology) =>
  machines.find(name)?.node?.podCidrs?.length
    ? undefined
    : unlessEnded(event, assignmentsIn(facts).get(name) ?? []);

export function unassignedNodes(topology: Topology): Unassigned[] {
  const { network, facts } = topology;
  const mayUseNodes = network.ipam === 'podCIDR' || mayWaitForPodCidrs(facts, network);
  const cilium = mayUseNodes ? complainers(topology, 'cilium-lacks-ipv4-range') : [];
  const listed = network.ipam === 'podCIDR' || cilium.length > 0 ? nodesWithoutBlock(topology) : [];
  const complaining = [...complainers(topology, 'pod-cidr-missing'), ...cilium].flatMap(
    ({ name, machine, event }) => {
      const open = unlessAssigned(event, name, topology);
      return open ? { name, machine, quotes: [quoteEvent(open)] } : [];
    },
  );
  const unset = listed
    .filter(({ node }) => network.ipam === 'podCIDR' || node.podCidrs?.length === 0)
    .map((machine) => byItsNode(machine, 'spec.podCIDR', 'not set'));
  // A log that names no node is from one of those.
  return byNode([...complaining.filter(({ name }) => name !== UNNAMED_HOST || unset.length === 0), ...unset]);
}

/** What the allocator itself says, for nodes that still wait. */
export function exhaustionMessages(topology: Topology): Known<'event'>[] {
  const { facts, machines } = topology;
  if (topology.network.ipam === 'cilium') {
    const holders = new Set(topology.network.blocks.map(({ holder }) => holder));
    return allStanding(facts, 'cilium-pool-full').filter(({ values }) => !holders.has(values?.node ?? ''));
  }
  const events = allStanding(facts, 'pod-cidrs-exhausted');
  const named = events.filter(({ values }) => values?.node);
  const allHaveOne = facts.wholeListing('node') && machines.nodes.every(({ node }) => node.podCidrs?.length);
  if (allHaveOne && topology.network.ipam !== 'flannel-etcd') return [];
  return named.length > 0
    ? named.flatMap((event) => unlessAssigned(event, event.values?.node ?? '', topology) ?? [])
    : events;
}
