/** Compares a host's pod MTU with each limit on the way to other nodes. */
import { cniProfile } from '@/lib/knowledge/cnis';
import { backendOf, backendOfDevice } from '@/lib/knowledge/cnis/devices';
import { canonicalIp, inAny } from '@/lib/net/range';
import { isPublic } from '@/lib/net/scope';
import { mtuOf, overheadOn, tunnelOn, underlayOn, type Mtu } from '@/lib/topology/links/devices';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { podMtuOn } from './mtu';

/** IPv6's minimum: a safe size when only tiny pings were seen to pass. */
export const NARROWEST = 1280;

/** Nothing larger than `bytes` gets to other nodes. */
interface Limit extends Mtu {
  /** The tunnel's overhead counts against it. */
  wrapped: boolean;
  certain: boolean;
  /** The largest size that was seen to pass, where the limit itself is not known. */
  fits?: number;
  /** The pod that was pinged. */
  pod?: string;
}

/** What pings of a chosen size show, where the path is narrower than the host's own devices. */
function probedLimits({ facts, machines, network }: Topology, { facts: own }: Machine): Limit[] {
  const probes = [...own.on('probe'), ...facts.all('podProbe')].filter(({ protocol }) => protocol === 'icmp');
  if (probes.length === 0) return [];
  const podRoutes = own.on('route').filter(({ device = '' }) => backendOfDevice(device));
  const podRanges = [
    ...[...network.pools, ...network.blocks].map(({ cidr }) => cidr),
    ...podRoutes.map(({ to }) => to),
  ];
  return probes.flatMap(({ target, result, bytes = 0, mtu, origin }): Limit[] => {
    const ip = canonicalIp(target);
    const isPod = !!ip && inAny(podRanges, ip);
    const isNode = !isPod && machines.knows(target);
    if (!isPod && !isNode && ip && isPublic(ip)) return [];
    const path = {
      of: `the path to ${target}`,
      pod: isPod ? ip : undefined,
      origin,
      wrapped: !isPod && !!origin.host,
      certain: isNode,
    };
    // A pod's address is behind the tunnel, whose own MTU such an error may only repeat.
    if (result === 'too-large' && mtu) return [{ ...path, bytes: mtu, wrapped: isNode && path.wrapped }];
    const passed = probes.filter((probe) => probe.target === target && probe.result === 'answered');
    const most = Math.max(...passed.map((probe) => probe.bytes ?? 0));
    if (result !== 'timeout' || passed.length === 0 || most >= bytes) return [];
    return [{ ...path, bytes: bytes - 1, fits: Math.max(most, Math.min(NARROWEST, bytes - 1)) }];
  });
}

export function excessOn(machine: Machine, topology: Topology) {
  const pods = podMtuOn(topology, machine);
  const { cni, dataPath } = topology.network;
  if (!pods || backendOf(cniProfile(cni), dataPath?.backend)?.anySize) return undefined;
  const tunnel = tunnelOn(topology, machine);
  const overhead = overheadOn(topology, machine);
  const underlay = underlayOn(topology, machine);
  const limits: Limit[] = [
    ...probedLimits(topology, machine),
    ...(underlay
      ? [{ ...underlay, wrapped: true, certain: true }]
      : mtuOf(tunnel).map((mtu) => ({ ...mtu, wrapped: false, certain: false }))),
  ];
  const roomIn = ({ bytes, wrapped }: Limit) => bytes - (wrapped ? overhead : 0);
  const [limit] = limits.filter((each) => pods.bytes > roomIn(each)).sort((a, b) => roomIn(a) - roomIn(b));
  return (
    limit && { pods, limit, overhead, tunnel, room: roomIn({ ...limit, bytes: limit.fits ?? limit.bytes }) }
  );
}
