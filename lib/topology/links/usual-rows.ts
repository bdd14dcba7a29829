/** What a healthy host's folded tables hold. It is only a starting point: a digest proves what the host does hold. */
import type { TableDigestFact } from '@/lib/evidence/facts';
import { OWN_ADDRESS } from '@/lib/evidence/facts/host-network';
import type { Row } from '@/lib/evidence/sketch';
import { familyOf } from '@/lib/net/range';
import type { Topology } from '@/lib/topology/topology';
import { memoise } from '@/lib/util/memoise';
import { tunnelOn } from './devices';
import { wayTo } from './expected';

/** Nodes that are down count too, since their peers keep their entries. */
const waysIn = memoise((topology: Topology) =>
  topology.network.blocks.flatMap(({ cidr, machine }) => {
    if (!machine || familyOf(cidr) === 6) return [];
    const end = machine.end;
    const endpoint = end?.endpoint ?? undefined;
    const { via, device } = wayTo(topology, machine, cidr, endpoint) ?? {};
    const [address = '', bits] = cidr.split('/');
    // Calico records no MAC that it derives from the node's name.
    const mac = end?.vtepMac ?? tunnelOn(topology, machine)?.mac;
    return { peer: machine.name, address, bits: Number(bits), via, device, endpoint, mac };
  }),
);

type Way = ReturnType<typeof waysIn>[number];

function rowFor(way: Way, { table, device, bits }: TableDigestFact): (string | null | undefined)[] {
  const { address, via, mac, endpoint } = way;
  const isTunnel = device === way.device;
  if (table === 'route')
    return bits === way.bits ? [address, isTunnel ? (via ?? OWN_ADDRESS) : endpoint] : [];
  if (!isTunnel) return [];
  return table === 'neighbour' ? [via, mac] : [mac, endpoint];
}

/** The rows of tables of this digest's sort, each with the peer that it is for. */
export function usualRows(topology: Topology, digest: TableDigestFact): { peer: string; row: Row }[] {
  const byKey = new Map<string, { peer: string; row: Row }>();
  for (const way of waysIn(topology)) {
    if (familyOf(way.endpoint ?? '') === 6) continue;
    const [key, value] = rowFor(way, digest);
    if (key && value) byKey.set(key, { peer: way.peer, row: [key, value] });
  }
  return [...byKey.values()];
}
