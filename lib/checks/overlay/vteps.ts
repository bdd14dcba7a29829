import type { Origin } from '@/lib/evidence/evidence';
import { originOf } from '@/lib/evidence/known';
import { linksOn } from '@/lib/topology/host-network';
import type { Machine } from '@/lib/topology/machines';
import { isSilent } from '@/lib/topology/node-status';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, unique } from '@/lib/util/collections';

export interface SeenMac {
  mac: string;
  origin: Origin;
  /** The host whose table holds it. */
  peer?: Machine;
}

/** One machine's VXLAN device, and each place that gives its MAC. */
export interface Vtep {
  machine: Machine;
  device: string;
  /** On the device itself. */
  own?: SeenMac;
  /** In its Node's annotations, or its lease. */
  published?: SeenMac;
  atPeers: SeenMac[];
}

function publishedBy({ name, node }: Machine, { network }: Topology): SeenMac | undefined {
  if (network.ipam !== 'flannel-etcd' && network.cni !== 'calico')
    return node?.flannel?.vtepMac
      ? { mac: node.flannel.vtepMac, origin: originOf(node, 'flannel') }
      : undefined;
  const end = network.attachments.get(name);
  // An end that names a host was read from the device.
  return end?.vtepMac && !end.origin.host ? { mac: end.vtepMac, origin: end.origin } : undefined;
}

/** The neighbour and forwarding entries of all hosts, by the address that each is for. */
function entriesByAddress({ facts, machines }: Topology, isVtep: RegExp): Map<string, SeenMac[]> {
  const forwarding = groupBy(facts.all('fdb'), ({ origin, device, to }) => `${origin.host} ${device} ${to}`);
  const entries = [
    ...facts.all('neighbour').map(({ ip, ...entry }) => ({ ...entry, address: ip, among: 1 })),
    ...[...forwarding.values()].flatMap((all) =>
      all.map(({ to, ...entry }) => ({ ...entry, address: to, among: all.length })),
    ),
  ];
  // The entries of a node's earlier MACs linger, so one among several proves nothing.
  const telling = entries.flatMap(({ mac, device, origin, address, among }) =>
    mac && among === 1 && isVtep.test(device) && !/^(00:){5}00$/.test(mac)
      ? [{ address, mac, origin, peer: machines.named(origin.host) }]
      : [],
  );
  return groupBy(telling, ({ address }) => address);
}

/** Undefined when the overlay finds its nodes by no MAC. */
export function vtepsOf(topology: Topology): Vtep[] | undefined {
  const { facts, machines, network } = topology;
  const { cni, dataPath, attachments } = network;
  if (!['flannel', 'canal', 'calico'].includes(cni) || (dataPath && dataPath.backend !== 'vxlan'))
    return undefined;
  const isVtep = cni === 'calico' ? /^vxlan\.calico$/ : /^flannel\.\d+$/;
  const entries = entriesByAddress(topology, isVtep);
  const blocks = groupBy(cni === 'calico' ? [] : network.blocks, ({ machine }) => machine);
  const candidates = machines.all.filter((machine) => !isSilent(machine));
  return candidates.map((machine) => {
    const end = attachments.get(machine.name);
    const link = linksOn(facts, machine.name).find(({ name }) => isVtep.test(name));
    const addresses = unique([
      ...(link?.addresses?.map(({ ip }) => ip) ?? []),
      ...(blocks.get(machine) ?? []).map(({ cidr }) => cidr.replace(/\/.*/, '')),
      ...(machine.node?.calico?.tunnelIps ?? []),
      ...(end?.endpoint ? [end.endpoint] : machine.addresses),
    ]);
    const atPeers = addresses
      .flatMap((ip) => entries.get(ip) ?? [])
      .filter(({ peer }) => peer && peer !== machine);
    return {
      machine,
      device: link?.name ?? (cni === 'calico' ? 'vxlan.calico' : `flannel.${end?.vni ?? dataPath?.vni ?? 1}`),
      own: link?.mac ? { mac: link.mac, origin: originOf(link, 'mac') } : undefined,
      published: publishedBy(machine, topology),
      atPeers: [...groupBy(atPeers, ({ peer, mac }) => `${peer?.name} ${mac}`).values()].map(
        ([first]) => first,
      ),
    };
  });
}
