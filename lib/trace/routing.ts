/** The hops that a host's routing decides: to and from its pods, forwarding, and the route to another node. */
import type { Known } from '@/lib/evidence/known';
import { cniProfile } from '@/lib/knowledge/cnis';
import { backendOfDevice, isPodBridge } from '@/lib/knowledge/cnis/devices';
import { contains, type Family } from '@/lib/net/range';
import { isVirtualDevice } from '@/lib/topology/host';
import { FORWARDING, linksOn, quoteSysctl, routesOn, sysctlOn } from '@/lib/topology/host-network';
import { showRoute, type Entry } from '@/lib/topology/links/entries';
import { HostTables } from '@/lib/topology/links/host-tables';
import { cutOffOn } from '@/lib/topology/links/pod-bridge';
import { quoteHost } from '@/lib/topology/quote';
import { sh } from '@/lib/util/shell';
import { fails, judgeEntry, passes, unknown, type End, type Judgement, type Leg } from './leg';

type Route = Known<'route'>;

const listRoutes = (family: Family) => (family === 6 ? 'ip -6 route' : 'ip route');

const quoteRoute = (route: Route) => quoteHost(route.origin, showRoute(route), route.type ?? route.device);

function targetOf({ receiver, overPodNetwork }: Leg): string | undefined {
  if (!overPodNetwork) return receiver.address;
  return (receiver.inPods ? receiver.address : undefined) ?? receiver.block;
}

export function routeTaken(leg: Leg): Route | undefined {
  const target = targetOf(leg);
  return target ? HostTables.of(leg.topology, leg.sender.machine).routeTo(target) : undefined;
}

const leadsToPods = ({ via, type, device = '' }: Route) =>
  !via && !type && (isPodBridge(device) || (!backendOfDevice(device) && isVirtualDevice(device)));

/** Calico has a route for each pod, and none for the block. */
function routeToPods({ topology }: Leg, { machine, address, block }: End): Route | undefined {
  if (address) return HostTables.of(topology, machine).routeTo(address);
  return routesOn(machine.facts).find((route) => block && contains(block, route.to) && leadsToPods(route));
}

function noWayToPods(
  { topology, family }: Leg,
  { host, machine, address, pod }: End,
  route?: Route,
): Judgement {
  const listing = machine.facts.whole('route', String(family));
  const command = `ip addr; ${listRoutes(family)}`;
  if (!listing) return unknown(`${host}'s routes to its own pods were not seen.`, command);
  const evidence = route ? [quoteRoute(route)] : [];
  const text = `${host} has no device that leads to ${address ?? 'pods of its own'}.`;
  const isPodOlder = !!pod?.createdAt && !!listing.time && pod.createdAt < listing.time;
  const { bridge, podLinks } = cniProfile(topology.network.cni);
  if (isPodOlder && (bridge ?? podLinks)) return fails(text, evidence);
  return unknown(`${text} One may be made only when a pod starts there.`, command, evidence);
}

/** The bridge, or the pod's own veth, between an end and its host. */
export function podDevice(leg: Leg, end: End): Judgement {
  const { network } = leg.topology;
  const { title, ebpf } = cniProfile(network.cni);
  if (ebpf)
    return unknown(
      `${title} connects ${end.host}'s pods in eBPF, which Plumbline cannot read.`,
      ebpf.showDrops,
    );
  const cutOff = cutOffOn(end.machine, leg.topology);
  if (cutOff) return fails(`${end.host}'s pods are cut off from their bridge.`, cutOff.quotes);
  const route = routeToPods(leg, end);
  if (!route || !leadsToPods(route)) return noWayToPods(leg, end, route);
  const link = linksOn(end.machine.facts).find(({ name }) => name === route.device);
  const device = `${route.device} on ${end.host}`;
  if (link?.up === undefined)
    return unknown(`It is not known whether ${device} is up.`, 'ip addr', [quoteRoute(route)]);
  const evidence = [quoteRoute(route), quoteHost(link.origin, `${link.name}: ${link.up ? 'up' : 'down'}`)];
  if (link.up) return passes(`${device} is up, and connects ${end.address ?? route.to}.`, evidence);
  return end.pod
    ? fails(`${device} is down.`, evidence)
    : unknown(`${device} is down, as a bridge is while it has no pods.`, 'ip addr', evidence);
}

export function forwarding({ family }: Leg, { host, machine }: End): Judgement {
  const keys = FORWARDING[family];
  const setting = sysctlOn(machine.facts, ...keys);
  const evidence = setting ? [quoteSysctl(setting)] : [];
  if (!setting?.running)
    return unknown(`It is not known whether ${host} forwards packets.`, sh`sudo sysctl ${keys}`, evidence);
  return setting.value === '0'
    ? fails(`${host} does not forward its pods' packets: ${setting.name} is 0.`, evidence)
    : passes(`${host} forwards its pods' packets.`, evidence);
}

/** For a target of which the CNI's settings do not say what the route should be. */
function anyRoute(leg: Leg, target: string, route: Route | undefined): Judgement {
  const { topology, family, sender, receiver, overPodNetwork } = leg;
  const { host } = sender;
  const tables = HostTables.of(topology, sender.machine);
  const [folded] = tables.hidingRouteTo(target);
  if (folded) {
    const text = `${host}'s ${folded.count} routes by ${folded.device} were kept as a digest, which does not show this one.`;
    return unknown(text, `${listRoutes(family)} ${sh`show match ${target}`}`);
  }
  const listing = tables.routeListing(target);
  if (!listing) return unknown(`${host}'s routes were not all seen.`, listRoutes(family));
  if (!route) return fails(`${host} has no route to ${target}.`, [quoteHost(listing, 'route: not listed')]);
  const evidence = [quoteRoute(route)];
  const text = `${host} routes ${target} by ${showRoute(route)}`;
  if (route.type) return fails(`${text}, which discards it.`, evidence);
  const leadsThere = !overPodNetwork || (!!route.via && receiver.machine.addresses.includes(route.via));
  if (leadsThere) return passes(`${text}.`, evidence);
  const command = sh`traceroute -n ${target.replace(/\/.*/, '')}`;
  return unknown(`${text}. Whether that leads to ${receiver.host} is not known.`, command, evidence);
}

export function routeToPeer(leg: Leg, entries: Entry[]): Judgement {
  const { sender, receiver, family } = leg;
  const target = targetOf(leg);
  if (!target) return unknown(`The addresses behind ${receiver.host} are not known.`, listRoutes(family));
  const route = routeTaken(leg);
  // Of a node's several blocks, only the one that holds the target matters.
  const entry = entries.find(({ range }) => range && contains(range, target));
  if (!entry) return anyRoute(leg, target, route);
  const isDiverted = entry.matches && route && showRoute(route) !== entry.actual;
  return isDiverted ? anyRoute(leg, target, route) : judgeEntry(sender.host, entry);
}
