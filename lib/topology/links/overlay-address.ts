import { familyOf, formatAddress, inAny, toRange } from '@/lib/net/range';
import { blocksByMachine } from '@/lib/topology/cni/blocks';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { only } from '@/lib/util/collections';
import { memoise } from '@/lib/util/memoise';

/** In these, flanneld gives its device the first address of the node's range. */
const FLANNEL_DEVICES = ['vxlan', 'ipip', 'udp', 'wireguard'];
const CALICO_DEVICES = ['vxlan', 'ipip', 'wireguard'];

const ciliumRoutersIn = memoise(
  ({ facts }: Topology) => new Map(facts.all('ciliumNode').map(({ name, routerIps }) => [name, routerIps])),
);

/** IPv4 where there is any. Of several, some are left over, and nothing says which. */
function soleOf(candidates: string[]): string | undefined {
  const ipv4 = candidates.filter((candidate) => familyOf(candidate) === 4);
  return only(ipv4.length > 0 ? ipv4 : candidates);
}

function addressIn(cidr: string, offset: bigint): string {
  const { family, first } = toRange(cidr);
  return formatAddress(family, first + offset);
}

const hasPodIn = ({ pods }: Machine, cidr: string): boolean =>
  pods.some(
    ({ phase, hostNetwork, ips = [] }) =>
      phase === 'Running' && !hostNetwork && ips.some((ip) => inAny([cidr], ip)),
  );

function flannelAddress({ network }: Topology, machine: Machine, blocks: string[]): string | undefined {
  const backend = network.attachments.get(machine.name)?.backend;
  const cidr = soleOf(blocks);
  if (!backend || !cidr) return undefined;
  if (FLANNEL_DEVICES.includes(backend)) return addressIn(cidr, 0n);
  // The node's first pod makes the bridge. Canal has none.
  const hasBridge = backend === 'host-gw' && network.cni === 'flannel' && hasPodIn(machine, cidr);
  return hasBridge ? addressIn(cidr, 1n) : undefined;
}

function candidateOf(topology: Topology, machine: Machine, blocks: string[]): string | undefined {
  const { cni, dataPath } = topology.network;
  switch (cni) {
    case 'flannel':
    case 'canal':
      return flannelAddress(topology, machine, blocks);
    case 'calico':
      if (!dataPath || !CALICO_DEVICES.includes(dataPath.backend)) return undefined;
      return soleOf(machine.node?.calico?.tunnelIps ?? []);
    case 'cilium':
      return soleOf(ciliumRoutersIn(topology).get(machine.name) ?? []);
    default:
      return undefined;
  }
}

export const runsWindows = ({ node }: Machine): boolean => node?.labels?.['kubernetes.io/os'] === 'windows';

/** The machine's own address in the pod network, only where a healthy machine is sure to answer on it. */
export function overlayAddressOf(topology: Topology, machine: Machine): string | undefined {
  if (runsWindows(machine)) return undefined;
  const blocks = (blocksByMachine(topology.network).get(machine) ?? []).map(({ cidr }) => cidr);
  const address = candidateOf(topology, machine, blocks);
  const ranges = [...blocks, ...topology.network.pools.map(({ cidr }) => cidr)];
  return address && inAny(ranges, address) ? address : undefined;
}
