import { NOT_APPLICABLE, type Check } from '@/lib/checks/check';
import type { LinkEffect } from '@/lib/checks/finding';
import { onEach, restartAgent } from '@/lib/fixes/services';
import { unlessUnseen } from '@/lib/checks/hosts';
import { faultsOnHosts } from '@/lib/checks/overlay/hosts';
import { complaintOn } from '@/lib/topology/standing';
import type { FixStep } from '@/lib/knowledge/fix';
import { SUBNET_ENV, subnetEnvCopies, subnetEnvOn } from '@/lib/topology/cni/flannel-hosts';
import { exists, flannelDeviceOn } from '@/lib/topology/host';
import { routesOn } from '@/lib/topology/host-network';
import type { Machine } from '@/lib/topology/machines';
import { hasJoined } from '@/lib/topology/membership';
import { isStarting } from '@/lib/topology/node-status';
import { type Topology, describedHosts } from '@/lib/topology/topology';
import { unique } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { list, who } from '@/lib/util/words';
import { usesFlannel } from './ends';
import {
  advertisedBlocks,
  hasPeers,
  lostDevice,
  lostEntries,
  lostPeerEntries,
  lostRoutes,
  type Loss,
} from './lost-state';

/** flanneld has run there since the last boot, as far as the evidence shows. */
function holdsSubnet(topology: Topology, machine: Machine): boolean {
  const { network } = topology;
  const { name } = machine;
  if (hasJoined(machine) === false || isStarting(machine) || machine.node?.flannel === null) return false;
  if (subnetEnvOn(machine)) return true;
  if (exists(machine.facts, SUBNET_ENV)?.is === false || complaintOn(machine, 'subnet-env-missing'))
    return false;
  return (
    !!network.attachments.get(name)?.backend ||
    flannelDeviceOn(machine.facts) !== undefined ||
    machine.facts.on('link').some((link) => link.name === 'cni0') ||
    routesOn(machine.facts).some(({ device }) => device === 'cni0')
  );
}

function confirmOn({ facts }: Topology, on: string): FixStep {
  const device = flannelDeviceOn(facts.host(on))?.name ?? '';
  if (!/^flannel\.\d/.test(device))
    return { text: "Every other node's pod subnet has a route.", on, command: 'ip route' };
  return {
    text: "Every other node has a route, a neighbour entry, and a forwarding entry that leads to that node's address.",
    on,
    command: sh`ip route show dev ${device}; ip neigh show dev ${device}; bridge fdb show dev ${device}`,
  };
}

function linksOf({ name, peers, what, andOthers }: Loss & { name: string }): LinkEffect[] {
  const effect = { nodes: [name], reason: `${name} has lost ${what}` };
  const direction = peers === 'all' ? undefined : 'outbound';
  const broken: LinkEffect[] = peers.length > 0 ? [{ ...effect, peers, state: 'broken', direction }] : [];
  return andOthers ? [...broken, { ...effect, peers: 'all', state: 'unknown' }] : broken;
}

export const flannelDeviceOrRoutesLost: Check = {
  id: 'flannel-device-or-routes-lost',
  family: 'flannel',
  title: "flannel's device or routes are gone",
  explanation:
    "flanneld makes its device and its routes to other nodes when it starts, and most versions never look at them again. Restarting the host's network, or the VPN interface that flannel is bound to, takes them away. flannel's pod stays Running and the node stays Ready.",
  proof:
    "A node holds a flannel subnet, and flannel's device is gone, or its route, neighbour or forwarding entry for a peer is missing or leads elsewhere.",
  quietOn: ['host-gw, which has no device', 'A single node', 'A filtered route listing'],
  remedy: 'Restart flannel there.',
  breaks: ['route', 'encapsulation'],
  explainedBy: [
    'vxlan-module-missing',
    'vxlan-port-in-use',
    // The kernel drops a device's neighbour entries when its MAC changes.
    'vtep-mac-stale',
    'no-default-route',
    'networkmanager-manages-cni-devices',
    'flannel-backend-mixed',
    'flannel-wrong-interface',
    'direct-routing-across-subnets',
    'flannel-subnet-env-copied',
    'flannel-network-mismatch',
    'flannel-etcd-endpoint-loopback',
    'flannel-etcd-api-mismatch',
    'flannel-etcd-config-missing',
    'duplicate-node-pod-cidr',
    'pod-cidr-overlaps-host-network',
    'docker-bridge-overlaps-network',
    'cni-agent-not-running',
    'kubelet-not-running',
    'node-not-registered',
  ],
  run(topology, { byCause }) {
    const { facts, machines } = topology;
    if (!usesFlannel(topology) || (facts.wholeListing('node') && machines.nodes.length === 1))
      return NOT_APPLICABLE;
    const [advertised, peersExist] = [advertisedBlocks(topology), hasPeers(topology)];
    const copiedTo = new Set(subnetEnvCopies(facts, machines).map(({ to }) => to));
    const hosts = faultsOnHosts(topology, (machine) =>
      holdsSubnet(topology, machine) && !copiedTo.has(machine)
        ? (lostDevice(topology, machine) ??
          lostRoutes(topology, machine, advertised, peersExist) ??
          lostEntries(machine) ??
          lostPeerEntries(topology, machine))
        : undefined,
    );
    const problems = byCause(hosts).map((nodes) => ({
      severity: 'error' as const,
      nodes,
      title: `flannel on ${who(nodes)} has lost ${list(unique(nodes.map(({ what }) => what)), 2)}`,
      effect: `Pods there cannot talk to pods on ${nodes.length === 1 && nodes[0].peers !== 'all' && !nodes[0].andOthers ? list(nodes[0].peers) : 'other nodes'}. flanneld does not notice, and goes on running.`,
      evidence: nodes.map(({ quote }) => quote),
      fix: {
        steps: [
          ...onEach(nodes, ({ machine }) => [restartAgent(machine, topology)]),
          { text: "Do so after every restart of the host's network, or of the interface that flannel uses." },
        ],
        confirm: confirmOn(topology, nodes[0].name),
      },
      links: nodes.flatMap(linksOf),
    }));
    return unlessUnseen(
      problems,
      describedHosts(topology).some(({ facts }) => facts.whole('route', '4')),
    );
  },
};
