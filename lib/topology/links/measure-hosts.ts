/** What a host's own state says of how far its pings can be trusted. */
import { oncePerHost, type FactIndex } from '@/lib/evidence/fact-index';
import { familyOf, type Family } from '@/lib/net/range';
import { askFirewall } from '@/lib/topology/firewall/firewall';
import { ruleFit, type Device, type Packet } from '@/lib/topology/firewall/packet';
import { isVirtualDevice } from '@/lib/topology/host';
import { sysctlOn } from '@/lib/topology/host-network';
import type { Machine } from '@/lib/topology/machines';
import { blockingCondition, conditionOf, isStarting } from '@/lib/topology/node-status';
import type { Topology } from '@/lib/topology/topology';
import { tunnelOn } from './devices';
import { overlayAddressOf } from './overlay-address';

export const FORWARDING: Record<Family, string[]> = {
  4: ['net.ipv4.ip_forward', 'net.ipv4.conf.all.forwarding'],
  6: ['net.ipv6.conf.all.forwarding'],
};

/** Only the running kernel's value counts. */
export const forwardsOn = oncePerHost((facts: FactIndex, host: string, family: Family): boolean => {
  const setting = sysctlOn(facts, host, ...FORWARDING[family]);
  return setting?.running === true && setting.value !== '0';
});

/** It is down or starting now, or it had yet to join or come back at that time. */
export function wasAway(machine: Machine, at: number | undefined): boolean {
  if (blockingCondition(machine) ?? isStarting(machine)) return true;
  const arrivals = [machine.node?.createdAt, conditionOf(machine, 'Ready')?.since];
  return at !== undefined && arrivals.some((time) => Date.parse(time ?? '') > at);
}

function dropsPing(facts: FactIndex, host: string, packet: Packet): boolean {
  const verdict = askFirewall(facts, host, packet);
  // What firewalld's and ufw's own listings leave out lets pings in.
  if (verdict.result === 'drop' && /^(?:iptables|nft)$/.test(verdict.drop.ruleset.tool)) return true;
  if (verdict.result === 'accept') return false;
  // A test of the ICMP type is not understood, and leaves the verdict open.
  return facts
    .on(host, 'firewallChain')
    .filter(
      ({ family = 4, hook = packet.hook }) =>
        family === familyOf(packet.source ?? '') && hook === packet.hook,
    )
    .flatMap(({ rules }) => rules.filter(({ type }) => type === 'drop'))
    .filter(({ tests }) => tests.some(({ type, negated }) => type === 'protocol' && !negated))
    .some((rule) => ruleFit(rule, packet) !== 'no');
}

function dropsEitherWay(
  facts: FactIndex,
  host: string,
  own?: string,
  other?: string,
  device?: Device,
): boolean {
  const packets: Packet[] = [
    { hook: 'input', protocol: 'icmp', source: other, destination: own, in: device },
    { hook: 'output', protocol: 'icmp', source: own, destination: other, out: device },
  ];
  return packets.some((packet) => dropsPing(facts, host, packet));
}

/** Whether the host's own rules may drop pings that it exchanges with this peer over the pod network. */
export function filtersPings(
  topology: Topology,
  host: Machine,
  peer: Machine,
  underlayAnswers: boolean,
): boolean {
  const { facts } = topology;
  const [own, other] = [overlayAddressOf(topology, host), overlayAddressOf(topology, peer)];
  if (!dropsEitherWay(facts, host.name, own, other, tunnelOn(topology, host)?.name)) return false;
  // A rule that would equally drop the pings that were answered is about some other ICMP.
  const nic = { isNot: isVirtualDevice };
  return !underlayAnswers || !dropsEitherWay(facts, host.name, host.addresses[0], peer.addresses[0], nic);
}
