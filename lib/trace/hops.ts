/** Which hops a packet takes, and in what order. */
import { tunnelOf, tunnelsOnlyAcrossSubnets, type Tunnel } from '@/lib/topology/traffic/tunnel';
import { cniProfile } from '@/lib/knowledge/cnis';
import { familyOf } from '@/lib/net/range';
import { isVirtualDevice } from '@/lib/topology/host';
import { entriesFor } from '@/lib/topology/links/entries';
import { unwrapping, wrapping } from './encapsulation';
import { forwardRules, inputRules, outputRules, securityGroups } from './firewalls';
import type { Judgement, Leg } from './leg';
import { forwarding, podDevice, routeTaken, routeToPeer } from './routing';
import type { Hop } from './trace';

export type LegHop = Omit<Hop, 'leg'>;

const at = (node: string | null, step: Hop['step'], judgement: Judgement): LegHop => ({
  step,
  node,
  ...judgement,
});

/** Null when this packet is not wrapped, and undefined when that is not known. */
function tunnelFor(leg: Leg): Tunnel | null | undefined {
  if (!leg.overPodNetwork) return null;
  const { topology, family, receiver } = leg;
  const tunnel = tunnelOf(topology);
  // A second IP version has a tunnel of its own, which the topology does not describe.
  if (receiver.underlay && familyOf(receiver.underlay) !== family) return tunnel === null ? null : undefined;
  const { via, device } = routeTaken(leg) ?? {};
  const isDirect = !!via && !!device && !isVirtualDevice(device) && via === receiver.underlay;
  return isDirect && tunnelsOnlyAcrossSubnets(topology) ? null : tunnel;
}

/** From the sender until the packet leaves its host. */
export function leavingHops(leg: Leg): LegHop[] {
  const { topology, family, sender, receiver, overPodNetwork } = leg;
  const { host } = sender;
  const tunnel = tunnelFor(leg);
  const entries =
    overPodNetwork && family === 4 ? entriesFor(topology, sender.machine, receiver.machine) : [];
  const route = at(host, 'route', routeToPeer(leg, entries));
  const hops = sender.inPods
    ? [
        at(host, 'bridge', podDevice(leg, sender)),
        at(host, 'forwarding', forwarding(leg, sender)),
        route,
        at(host, 'firewall', forwardRules(leg, sender)),
      ]
    : [route, at(host, 'firewall', outputRules(leg))];
  if (tunnel !== null) hops.push(at(host, 'encapsulation', wrapping(leg, tunnel, entries)));
  if (tunnel) hops.push(at(host, 'firewall', outputRules(leg, tunnel)));
  return hops;
}

/** From the edge of the receiver's host to the receiver. */
export function arrivingHops(leg: Leg): LegHop[] {
  const { topology, receiver } = leg;
  const { host } = receiver;
  const tunnel = tunnelFor(leg) ?? undefined;
  const hops = topology.facts.one('securityGroup') ? [at(null, 'firewall', securityGroups(leg, tunnel))] : [];
  if (tunnel)
    hops.push(at(host, 'firewall', inputRules(leg, tunnel)), at(host, 'encapsulation', unwrapping(leg)));
  if (!receiver.inPods) return [...hops, at(host, 'firewall', inputRules(leg))];
  return [
    ...hops,
    at(host, 'forwarding', forwarding(leg, receiver)),
    at(host, 'firewall', forwardRules(leg, receiver)),
    at(host, 'delivery', podDevice(leg, receiver)),
  ];
}

/** Between two ends on one host. */
export function localHops(leg: Leg): LegHop[] {
  const { topology, sender, receiver } = leg;
  const { host } = sender;
  const first = sender.inPods
    ? at(host, 'bridge', podDevice(leg, sender))
    : at(host, 'firewall', outputRules(leg));
  if (!receiver.inPods) return [first, at(host, 'firewall', inputRules(leg))];
  const last = at(host, 'delivery', podDevice(leg, receiver));
  if (!sender.inPods) return [first, last];
  // A bridge switches between its ports without routing, but its packets still meet the forward rules.
  const isRouted = cniProfile(topology.network.cni).podLinks;
  const routing = isRouted ? [at(host, 'forwarding', forwarding(leg, sender))] : [];
  return [first, ...routing, at(host, 'firewall', forwardRules(leg, sender)), last];
}
