/** What to say of failed pings, and what to run next, by the layer that fails. */
import { LIST_RULES } from '@/lib/fixes/firewall';
import { trafficName, tunnelOf } from '@/lib/topology/traffic/tunnel';
import type { FixStep } from '@/lib/knowledge/fix';
import type { Failure } from '@/lib/topology/links/measure-outcomes';
import type { Measured } from '@/lib/topology/links/measurements';
import type { Topology } from '@/lib/topology/topology';
import { sh } from '@/lib/util/shell';
import { fullSizePing } from './narrow-path';

interface Words {
  /** Is followed by "between …". */
  title: string;
  effect: string;
  reason: string;
  steps(probe: Measured, topology: Topology): FixStep[];
}

const ONE_WAY = 'A ping goes there and back, so it does not show which way they are lost.';

const hostAddress = ({ to, underlay }: Measured, { machines, network }: Topology): string =>
  network.attachments.get(to)?.endpoint ??
  underlay?.target ??
  machines.named(to)?.addresses[0] ??
  'NODE_ADDRESS';

function tunnelSteps(probe: Measured, topology: Topology): FixStep[] {
  const { from, to, overlay } = probe;
  const tunnel = tunnelOf(topology);
  const wrapped = tunnel?.port ? ['udp', 'port', String(tunnel.port)] : ['ip', 'proto', '4'];
  const allow = tunnel
    ? `allow ${trafficName(tunnel)} between the nodes, both ways`
    : "let packets with pods' addresses pass between the nodes";
  return [
    { text: 'Keep a ping running.', on: from, command: sh`ping ${overlay?.target ?? 'OVERLAY_ADDRESS'}` },
    {
      text: `Watch its packets here and on ${from}, to see where they or their replies stop.`,
      on: to,
      command: sh`sudo tcpdump -ni any -c 20 ${tunnel ? wrapped : ['icmp']}`,
    },
    {
      text: `If they leave one host and never reach the other, ${allow}, in whatever filters there: a security group, a network ACL, a hypervisor's or a router's firewall.`,
    },
    {
      text: 'If they arrive and get no reply, look for a rule whose counter rises.',
      on: to,
      command: LIST_RULES,
    },
  ];
}

export const WORDS: Record<Failure, Words> = {
  'underlay-down': {
    title: "The hosts' own network loses all pings",
    effect: `Pings to the hosts' own addresses fail, so the fault lies beneath the pod network, and pods cannot talk across these links. ${ONE_WAY}`,
    reason: 'the hosts do not reach each other',
    steps: (probe, topology) => [
      {
        text: `See that the route to ${probe.to} leaves by the right interface, and where the path ends.`,
        on: probe.from,
        command: sh`ip route get ${hostAddress(probe, topology)}; tracepath -n ${hostAddress(probe, topology)}`,
      },
      {
        text: 'Let the nodes reach each other in whatever lies there: a security group, a VLAN, a route or a VPN.',
      },
    ],
  },
  'overlay-down': {
    title: 'The pod network loses all pings',
    effect: `Pods cannot talk across these links, though the nodes stay Ready. ${ONE_WAY}`,
    reason: 'pings over the pod network are lost',
    steps: tunnelSteps,
  },
  'full-size-lost': {
    title: 'Full-size packets are lost',
    effect: 'Small packets pass, so connections across these links open and then hang.',
    reason: 'full-size packets are lost',
    steps: (probe) => [
      { ...fullSizePing(probe), text: "Find the largest size that passes, and lower the pods' MTU to it." },
    ],
  },
  lossy: {
    title: 'The pod network loses many pings',
    effect: 'Connections across these links are slow, and DNS lookups time out now and then.',
    reason: 'many pings are lost',
    steps: (probe, topology) => [
      {
        text: "See whether the hosts' own network loses them too.",
        on: probe.from,
        command: sh`ping -c 100 -i 0.2 -q ${hostAddress(probe, topology)}`,
      },
      { text: 'Look for an interface whose errors or drops rise.', on: probe.to, command: 'ip -s link' },
      { text: 'Look for a rule whose counter rises.', on: probe.to, command: LIST_RULES },
    ],
  },
};
