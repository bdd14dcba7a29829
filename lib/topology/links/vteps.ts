import { originOf } from '@/lib/evidence/known';
import { cniProfile } from '@/lib/knowledge/cnis';
import { backendOf, deviceOf } from '@/lib/knowledge/cnis/devices';
import { linksOn } from '@/lib/topology/host-network';
import type { Machine } from '@/lib/topology/machines';
import { isSilent } from '@/lib/topology/node-status';
import type { Topology } from '@/lib/topology/topology';
import { extend, groupBy, shared, unique } from '@/lib/util/collections';
import { memoise } from '@/lib/util/memoise';
import { compareNames } from '@/lib/util/words';
import { vtepEntries, type SeenMac } from './vtep-entries';

/** Hosts that are named for the wrong rows that they share, among all such rows. Each row gets the second figure. */
const MOST_HOLDERS = 50_000;
const LEAST_HOLDERS = 20;

/** One machine's VXLAN device, and each place that gives its MAC. */
export interface Vtep {
  machine: Machine;
  device: string;
  /** On the device itself. */
  own?: SeenMac;
  /** In its Node's annotations, or its lease. */
  published?: SeenMac;
  /** Of the hosts whose folded tables have the right MAC, only one. */
  atPeers: SeenMac[];
}

function publishedBy({ node, end }: Machine, { network }: Topology): SeenMac | undefined {
  if (network.ipam !== 'flannel-etcd' && cniProfile(network.cni).vtep?.atRangeStart)
    return node?.flannel?.vtepMac
      ? { mac: node.flannel.vtepMac, origin: originOf(node, 'flannel') }
      : undefined;
  // An end that names a host was read from the device.
  return end?.vtepMac && !end.origin.host ? { mac: end.vtepMac, origin: end.origin } : undefined;
}

const byHolder = (a: SeenMac, b: SeenMac) => compareNames(a.origin.host ?? '', b.origin.host ?? '');

/** Undefined when the overlay finds its nodes by no MAC. */
export const vtepsOf = memoise((topology: Topology): Vtep[] | undefined => {
  const { machines, network } = topology;
  const { cni, dataPath } = network;
  const profile = cniProfile(cni);
  const vxlan = backendOf(profile, 'vxlan');
  if (!profile.vtep || !vxlan?.device || (dataPath && dataPath.backend !== 'vxlan')) return undefined;
  const isVtep = new RegExp(`^${vxlan.device.replace('.', '\\.').replace(/\d+$/, '\\d+')}$`);
  const entries = vtepEntries(topology, isVtep);
  const { atRangeStart } = profile.vtep;
  const candidates = machines.all.filter((machine) => !isSilent(machine));
  const claims = candidates.map((machine) => {
    const { end } = machine;
    const link = linksOn(machine.facts).find(({ name }) => isVtep.test(name));
    const addresses = unique([
      ...(link?.addresses?.map(({ ip }) => ip) ?? []),
      ...(atRangeStart ? machine.blocks : []).map(({ cidr }) => cidr.replace(/\/.*/, '')),
      ...(machine.node?.calico?.tunnelIps ?? []),
      ...(end?.endpoint ? [end.endpoint] : machine.addresses),
    ]);
    return {
      machine,
      device: link?.name ?? deviceOf(vxlan, end?.vni ?? dataPath?.vni) ?? '',
      own: link?.mac ? { mac: link.mac, origin: originOf(link, 'mac') } : undefined,
      published: publishedBy(machine, topology),
      addresses,
    };
  });
  // An entry for an address that several machines claim can be right for only one of them.
  const contested = new Set(
    shared(
      claims.flatMap(({ addresses }) => addresses),
      (ip) => ip,
    ).map(([ip]) => ip),
  );
  const vteps = claims.map((claim) =>
    extend(claim, { addresses: claim.addresses.filter((ip) => !contested.has(ip)) }),
  );
  const isWrong = ({ own, published }: Omit<Vtep, 'atPeers'>, mac: string) =>
    mac !== ((own ?? published)?.mac ?? mac);
  const doubted = vteps.filter((vtep) =>
    vtep.addresses.some((ip) => entries.shared.get(ip)?.some(({ mac }) => isWrong(vtep, mac))),
  );
  const most = Math.max(LEAST_HOLDERS, Math.floor(MOST_HOLDERS / Math.max(1, doubted.length)));
  return vteps.map(({ addresses, ...vtep }) => {
    const heldFor = (ip: string) => [
      ...(entries.single.get(ip) ?? []),
      ...(entries.shared.get(ip) ?? []).flatMap(({ mac, holders }) => holders(isWrong(vtep, mac) ? most : 1)),
    ];
    const atPeers = addresses
      .flatMap((ip) => heldFor(ip).sort(byHolder))
      .filter(({ peer }) => peer && peer !== vtep.machine);
    const distinct = groupBy(atPeers, ({ peer, mac }) => `${peer?.name} ${mac}`);
    return extend(vtep, { atPeers: [...distinct.values()].map(([first]) => first) });
  });
});
