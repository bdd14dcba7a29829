/** What every host should hold in order to reach one peer's pods. It is the same on all of them. */
import { familyOf } from '@/lib/net/range';
import type { Block } from '@/lib/topology/cni/pod-network';
import type { Machine } from '@/lib/topology/machines';
import { blockingCondition } from '@/lib/topology/node-status';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, shared } from '@/lib/util/collections';
import { memoise } from '@/lib/util/memoise';

export interface ExpectedRoute {
  to: string;
  /** The next hop; absent where it is the host's own, or not known. */
  via?: string;
  /** The tunnel; absent where packets are not wrapped. */
  device?: string;
}

export interface Expected {
  peer: Machine;
  routes: ExpectedRoute[];
  /** Absent when only the peer's own device gives it: behind NAT, the others send elsewhere. */
  endpoint?: string;
  /** Under VXLAN: the address that a neighbour entry resolves, and the MAC that it should give. */
  vtep?: { ip: string; device: string; mac?: string };
}

const FLANNEL_DEVICES = new Map([
  ['udp', 'flannel0'],
  ['wireguard', 'flannel-wg'],
  ['ipip', 'flannel.ipip'],
]);

export const flannelDeviceFor = (backend: string, vni: number | null | undefined): string | undefined =>
  backend === 'vxlan' ? `flannel.${vni ?? 1}` : FLANNEL_DEVICES.get(backend);

type Way = Omit<ExpectedRoute, 'to'>;

function flannelWay(backend: string, vni: number | null, cidr: string, endpoint?: string): Way | undefined {
  const device = flannelDeviceFor(backend, vni);
  if (backend === 'vxlan') return { via: cidr.replace(/\/.*/, ''), device };
  if (backend === 'host-gw' || backend === 'ipip') return { via: endpoint, device };
  return device ? { device } : undefined;
}

/** Without a tunnel, Calico's routes may rightly lead to a router, or be left to one. */
function calicoWay(backend: string, { node }: Machine, endpoint?: string): Way | undefined {
  const [tunnelIp, leftOver] = node?.calico?.tunnelIps ?? [];
  if (backend === 'vxlan') return { via: leftOver ? undefined : tunnelIp, device: 'vxlan.calico' };
  return backend === 'ipip' ? { via: endpoint, device: 'tunl0' } : undefined;
}

export function wayTo(
  { network }: Topology,
  peer: Machine,
  cidr: string,
  endpoint?: string,
): Way | undefined {
  const { cni, dataPath } = network;
  if (!dataPath) return undefined;
  const { backend, vni } = dataPath;
  if (cni === 'flannel' || cni === 'canal') return flannelWay(backend, vni, cidr, endpoint);
  if (cni === 'calico') return calicoWay(backend, peer, endpoint);
  return cni === 'cilium' && ['vxlan', 'geneve'].includes(backend) ? { device: 'cilium_host' } : undefined;
}

/** A node that is down, or on another backend, is rightly left out by its peers. */
export function isAdvertised({ network }: Topology, { cidr, machine }: Block): boolean {
  const backend = machine && network.attachments.get(machine.name)?.backend;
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
    const end = attachments.get(peer.name);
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
