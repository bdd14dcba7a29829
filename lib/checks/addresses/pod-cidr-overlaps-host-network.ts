import { needs, NOT_APPLICABLE, type Check, type Problem } from '@/lib/checks/check';
import { GET, rangesCommand } from '@/lib/checks/commands';
import { movePodRange } from '@/lib/checks/fixes/ranges';
import { quoteBlock, quoteRange, quoteValue } from '@/lib/checks/quote';
import { likelySubnet, overlaps, toRange } from '@/lib/net/range';
import { hostOverlaps, podSpace, type HostOverlap } from '@/lib/topology/overlaps';
import type { Topology } from '@/lib/topology/topology';
import { unique } from '@/lib/util/collections';
import { list } from '@/lib/util/words';

function describe({ range, hosts }: HostOverlap, topology: Topology): Problem {
  const { network, machines } = topology;
  const subnets = unique(hosts.map(({ ip }) => likelySubnet(ip)));
  const lans = subnets.map(toRange);
  const colliding = network.blocks.filter(({ cidr }) => lans.some((lan) => overlaps(lan, cidr)));
  // Cilium routes only the blocks that it has handed out, so its wide default pool is harmless until then.
  const latent = network.ipam === 'cilium' && colliding.length === 0;
  const inside = unique(hosts.map(({ machine }) => machine));
  const everyNode = machines.nodes.every((machine) => inside.includes(machine));
  return {
    subject: range.cidr,
    severity: latent ? 'warning' : 'error',
    nodes: everyNode ? unique(colliding.flatMap(({ machine }) => machine ?? [])) : inside,
    affects: latent ? [] : undefined,
    title: `The pod range ${range.cidr} overlaps the hosts' network ${list(subnets)}`,
    effect: latent
      ? "A node can be given a block that holds the hosts' own addresses, which cuts traffic between nodes."
      : "Pods' packets to machines on that network are not masqueraded, so replies never come back, and a pod can get a real machine's address.",
    compared: [
      { label: 'pod range', value: range.cidr, note: range.definedBy, wrong: true },
      { label: 'hosts', value: list(subnets) },
    ],
    evidence: [
      quoteRange(range),
      ...colliding.map(quoteBlock),
      ...hosts.slice(0, 3).map(({ machine, ip }) => quoteValue(machine.origin, machine.name, 'address', ip)),
    ],
    fix: movePodRange(topology, range.cidr),
  };
}

export const podCidrOverlapsHostNetwork: Check = {
  id: 'pod-cidr-overlaps-host-network',
  family: 'addresses',
  title: "Pod range overlaps the hosts' network",
  explanation:
    "Nodes take every address in the pod range for a pod's. When real machines live there too, traffic to them is routed into the overlay or leaves without masquerading. The usual case is Calico's default 192.168.0.0/16 on a 192.168.x LAN.",
  proof: "A machine's own address lies inside a pod range.",
  quietOn: [
    'CNIs that give pods cloud addresses',
    "Cilium's pool is only a warning until a node's block collides",
  ],
  remedy: 'Move the pods to a range that nothing else uses.',
  run(topology) {
    const { network, machines } = topology;
    if (network.ipam === 'cloud' || network.ipam === 'unknown') return NOT_APPLICABLE;
    if (podSpace(network).length === 0) return needs(rangesCommand(network.ipam));
    if (machines.all.every(({ addresses }) => addresses.length === 0)) return needs(GET.nodes);
    return hostOverlaps(topology).map((overlap) => describe(overlap, topology));
  },
};
