/** What every host should hold in order to reach one peer's pods. It is the same on all of them. */
import { familyOf } from '@/lib/net/range';
import type { Block, Way } from '@/lib/topology/cni/pod-network';
import { readerOf } from '@/lib/topology/cni/readers';
import type { Machine } from '@/lib/topology/machines';
import { blockingCondition, cameUpAt } from '@/lib/topology/node-status';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, shared } from '@/lib/util/collections';
import { memoise } from '@/lib/util/memoise';

export interface ExpectedRoute extends Way {
  to: string;
}

export interface Expected {
  peer: Machine;
  routes: ExpectedRoute[];
  /** Absent when only the peer's own device gives it: behind NAT, the others send elsewhere. */
  endpoint?: string;
  /** Under VXLAN: the address that a neighbour entry resolves, and the MAC that it should give. */
  vtep?: { ip: string; device: string; mac?: string };
}

export function wayTo(
  { network }: Topology,
  peer: Machine,
  cidr: string,
  endpoint?: string,
): Way | undefined {
  const { cni, dataPath } = network;
  return dataPath ? readerOf(cni).wayTo?.(dataPath, peer, cidr, endpoint) : undefined;
}

/** A node that is down, or on another backend, is rightly left out by its peers. */
export function isAdvertised({ network }: Topology, { cidr, machine }: Block): boolean {
  const backend = machine?.end?.backend;
  if (!machine || !backend || backend !== network.dataPath?.backend) return false;
  return familyOf(cidr) === 4 && machine.node?.flannel?.managed !== false && !blockingCondition(machine);
}

/** By the peer's name. What several nodes claim has no one right entry, and is left out. */
export const expectedOfPeers = memoise((topology: Topology): Map<string, Expected> => {
  const { blocks, attachments, dataPath } = topology.network;
  const claimedTwice = new Set([
    ...shared(blocks, ({ cidr }) => cidr).map(([cidr]) => cidr),
    ...shared(attachments.values(), ({ vtepMac }) => vtepMac).map(([mac]) => mac),
  ]);
  const advertised = blocks.filter((block) => isAdvertised(topology, block) && !claimedTwice.has(block.cidr));
  const expected = new Map<string, Expected>();
  for (const [peer, own] of groupBy(advertised, ({ machine }) => machine)) {
    const { end } = peer;
    const endpoint = (!end?.origin.host && end?.endpoint) || undefined;
    const routes = own.flatMap(({ cidr }) => {
      const way = wayTo(topology, peer, cidr, endpoint);
      return way ? { to: cidr, ...way } : [];
    });
    const { via, device } = routes[0] ?? {};
    const mac = end?.vtepMac ?? undefined;
    const hasVtep = dataPath?.backend === 'vxlan' && via && device && !claimedTwice.has(mac ?? '');
    if (routes.length > 0)
      expected.set(peer.name, {
        peer,
        routes,
        endpoint,
        vtep: hasVtep ? { ip: via, device, mac } : undefined,
      });
  }
  return expected;
});

/** Those that have been up longest come first: a listing may rightly lack the others. */
export const oldestPeersFirst = memoise((topology: Topology): Expected[] =>
  [...expectedOfPeers(topology).values()]
    .map((expected) => ({ expected, upAt: cameUpAt(expected.peer) }))
    .sort((a, b) => a.upAt - b.upAt)
    .map(({ expected }) => expected),
);
