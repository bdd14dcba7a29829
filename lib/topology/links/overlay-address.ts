import { familyOf, inAny } from '@/lib/net/range';
import { readerOf } from '@/lib/topology/cni/readers';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { only } from '@/lib/util/collections';

/** IPv4 where there is any. Of several, some are left over, and nothing says which. */
function soleOf(candidates: string[]): string | undefined {
  const ipv4 = candidates.filter((candidate) => familyOf(candidate) === 4);
  return only(ipv4.length > 0 ? ipv4 : candidates);
}

export const runsWindows = ({ node }: Machine): boolean => node?.labels?.['kubernetes.io/os'] === 'windows';

/** The machine's own address in the pod network, only where a healthy machine is sure to answer on it. */
export function overlayAddressOf(topology: Topology, machine: Machine): string | undefined {
  if (runsWindows(machine)) return undefined;
  const blocks = machine.blocks.map(({ cidr }) => cidr);
  const address = soleOf(
    readerOf(topology.network.cni).addressesOf?.(topology, machine, soleOf(blocks)) ?? [],
  );
  const ranges = [...blocks, ...topology.network.pools.map(({ cidr }) => cidr)];
  return address && inAny(ranges, address) ? address : undefined;
}
