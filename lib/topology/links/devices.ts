/** The devices that a host's pod traffic leaves by. */
import type { Origin } from '@/lib/evidence/evidence';
import { oncePerHost, type HostFacts } from '@/lib/evidence/host-facts';
import { originOf, type Known } from '@/lib/evidence/known';
import { newestOf } from '@/lib/evidence/order';
import { cniProfile } from '@/lib/knowledge/cnis';
import { backendOf, backendOfDevice } from '@/lib/knowledge/cnis/devices';
import { eventsOn, physicalLinks, settingOn } from '@/lib/topology/host';
import { linksOn } from '@/lib/topology/host-network';
import type { Machine } from '@/lib/topology/machines';
import type { ClusterView } from '@/lib/topology/cluster-view';
import { isPresent } from '@/lib/util/collections';

export interface Mtu {
  /** A device, a file or a path. */
  of: string;
  bytes: number;
  origin: Origin;
}

export const mtuOf = (link: Known<'link'> | undefined): Mtu[] =>
  link?.mtu ? [{ of: link.name, bytes: link.mtu, origin: originOf(link, 'mtu') }] : [];

export const largest = (mtus: Mtu[]): Mtu | undefined => mtus.toSorted((a, b) => b.bytes - a.bytes)[0];

const tunnelOfCni = oncePerHost((facts: HostFacts, cni: string): Known<'link'> | undefined => {
  // Loading the ipip module makes a tunl0 whether or not anything uses it.
  const isIdle = (link: Known<'link'>) =>
    link.up === false || (link.name === 'tunl0' && link.addresses?.length === 0);
  const profile = cni === 'unknown' ? undefined : cniProfile(cni);
  return linksOn(facts).find((link) => !isIdle(link) && backendOfDevice(link.name, profile));
});

export const tunnelOn = ({ network }: ClusterView, { facts }: Machine): Known<'link'> | undefined =>
  tunnelOfCni(facts, network.cni);

/** The device that the tunnel is known to use; failing that the widest, so that a guess raises no alarm. */
export function underlayOn(cluster: ClusterView, machine: Machine): Mtu | undefined {
  const bound = tunnelOn(cluster, machine)?.vxlan?.device;
  const named =
    bound ??
    newestOf(eventsOn(machine.facts, 'flannel-interface'))?.subject ??
    settingOn(machine.facts, 'k3s', 'flannel-iface')?.value ??
    settingOn(machine.facts, 'flanneld', 'iface')?.value ??
    cluster.network.agents.map(({ flags }) => flags?.iface).find(isPresent);
  const endpoint = machine.end?.endpoint ?? machine.node?.internalIps?.[0];
  const links = physicalLinks(machine.facts).filter(({ up }) => up !== false);
  const used =
    links.find((link) => link.name === named) ??
    links.find(({ addresses }) => addresses?.some(({ ip }) => ip === endpoint));
  // No guess stands in for a device that the tunnel names, and another overlay is no likely underlay.
  const guesses = bound ? [] : links.filter(({ vxlan }) => !vxlan);
  return largest((used ? [used] : guesses).flatMap(mtuOf));
}

/** The bytes that pods must leave free for the tunnel. */
export function overheadOn(cluster: ClusterView, machine: Machine): number {
  const { cni, dataPath } = cluster.network;
  const seen = backendOfDevice(tunnelOn(cluster, machine)?.name ?? '');
  const backend = seen ?? backendOf(cniProfile(cni), dataPath?.backend);
  return backend?.headroom ?? seen?.overhead ?? dataPath?.overhead ?? 0;
}
