/** What to run after failed pings, by the layer that fails. */
import type { FixStep } from '@/lib/knowledge/fix';
import type { Failure } from '@/lib/topology/links/measure-outcomes';
import type { Measured } from '@/lib/topology/links/measurements';
import type { Topology } from '@/lib/topology/topology';
import { trafficName, tunnelOf } from '@/lib/topology/traffic/tunnel';
import { sh } from '@/lib/util/shell';
import { captureFilter, IN_ANY_FILTER, LIST_RULES } from './firewall';
import { fullSizePing } from './mtu';

function hostAddress({ to, underlay }: Measured, { machines }: Topology): string {
  const peer = machines.named(to);
  return peer?.end?.endpoint ?? underlay?.target ?? peer?.addresses[0] ?? 'NODE_ADDRESS';
}

function tunnelSteps(probe: Measured, topology: Topology): FixStep[] {
  const { from, to, overlay } = probe;
  const tunnel = tunnelOf(topology);
  const allow = tunnel
    ? `allow ${trafficName(tunnel)} between the nodes, both ways`
    : "let packets with pods' addresses pass between the nodes";
  return [
    { text: 'Keep a ping running.', on: from, command: sh`ping ${overlay?.target ?? 'OVERLAY_ADDRESS'}` },
    {
      text: `Watch its packets here and on ${from}, to see where they or their replies stop.`,
      on: to,
      command: sh`sudo tcpdump -ni any -c 20 ${tunnel ? captureFilter(tunnel) : ['icmp']}`,
    },
    { text: `If they leave one host and never reach the other, ${allow}, ${IN_ANY_FILTER}.` },
    {
      text: 'If they arrive and get no reply, look for a rule whose counter rises.',
      on: to,
      command: LIST_RULES,
    },
  ];
}

export const SEARCH_STEPS: Record<Failure, (probe: Measured, topology: Topology) => FixStep[]> = {
  'underlay-down': (probe, topology) => [
    {
      text: `See that the route to ${probe.to} leaves by the right interface, and where the path ends.`,
      on: probe.from,
      command: sh`ip route get ${hostAddress(probe, topology)}; tracepath -n ${hostAddress(probe, topology)}`,
    },
    {
      text: 'Let the nodes reach each other in whatever lies there: a security group, a VLAN, a route or a VPN.',
    },
  ],
  'overlay-down': tunnelSteps,
  'full-size-lost': (probe) => [
    { ...fullSizePing(probe), text: "Find the largest size that passes, and lower the pods' MTU to it." },
  ],
  lossy: (probe, topology) => [
    {
      text: "See whether the hosts' own network loses them too.",
      on: probe.from,
      command: sh`ping -c 100 -i 0.2 -q ${hostAddress(probe, topology)}`,
    },
    { text: 'Look for an interface whose errors or drops rise.', on: probe.to, command: 'ip -s link' },
    { text: 'Look for a rule whose counter rises.', on: probe.to, command: LIST_RULES },
  ],
};

/** Pings alone are lost to a filter that spares pods. A connection is not. */
export function connectionTest({ from, to, outcome, underlay }: Measured): FixStep {
  if (outcome === 'underlay-down' && underlay)
    return {
      text: `If the kubelet on ${to} answers, only ICMP is filtered.`,
      on: from,
      command: sh`nc -vz -w 3 ${underlay.target} 10250`,
    };
  return {
    text: `If a pod on ${to} takes a connection as quickly as it should, only ICMP is filtered.`,
    on: from,
    command: 'nc -vz -w 3 POD_ADDRESS PORT',
  };
}

export function repeatPing(probe: Measured): FixStep {
  const text = 'Every ping is answered.';
  if (probe.outcome === 'full-size-lost') return { ...fullSizePing(probe), text };
  return { text, on: probe.from, command: sh`ping -c 10 ${(probe.overlay ?? probe.underlay)?.target ?? ''}` };
}

export const PING_A_POD: FixStep = {
  text: 'See whether a pod reaches one on another node.',
  command: 'kubectl exec POD -- ping -c 3 POD_ADDRESS',
};
