import type { Check, Problem } from '@/lib/checks/check';
import { onEach } from '@/lib/fixes/services';
import { unlessUnseen } from '@/lib/checks/hosts';
import { quoteHost, quoteRange, quoteValue, type Quote } from '@/lib/topology/quote';
import { allocatorOf } from '@/lib/knowledge/cnis';
import type { FixStep } from '@/lib/knowledge/fix';
import { canonicalIp, contains, overlaps, toRange } from '@/lib/net/range';
import { hostOf } from '@/lib/net/scope';
import type { Machine } from '@/lib/topology/machines';
import { hasJoined } from '@/lib/topology/membership';
import { podSpace } from '@/lib/topology/overlaps';
import { type Topology, describedHosts } from '@/lib/topology/topology';
import { groupBy, isNonEmpty, type NonEmpty } from '@/lib/util/collections';
import { sh } from '@/lib/util/shell';
import { who } from '@/lib/util/words';
import { dockerBridgesOn, type DockerBridge } from './docker-bridges';
import { networksOn } from './host-networks';

/** Something that the bridge's route hides. */
interface Covered {
  /** Completes "docker0 covers …". */
  what: string;
  quote: Quote;
  /** It may be one of the bridge's own containers. */
  doubtful?: boolean;
}

type Overlap = { name: string; bridge: DockerBridge } & Covered;

function coveredRange(subnet: string, topology: Topology): Covered | undefined {
  const { network, ranges } = topology;
  const pods = podSpace(allocatorOf(network).latentPool ? { ...network, pools: [] } : network).find(
    ({ cidr }) => overlaps(cidr, subnet),
  );
  const range = pods ?? ranges.services.find(({ cidr }) => overlaps(cidr, subnet));
  return range && { what: `the ${pods ? 'pod' : 'service'} range ${range.cidr}`, quote: quoteRange(range) };
}

function coveredMachine(subnet: string, { machines }: Topology): Covered | undefined {
  const range = toRange(subnet);
  // The bridge's own address is the first, on every host that has it.
  const isInside = (ip: string) => contains(range, ip) && toRange(ip).first !== range.first + 1n;
  const machine = machines.all.find(({ addresses }) => addresses.some(isInside));
  const ip = machine?.addresses.find(isInside);
  return machine && ip
    ? {
        what: `${machine.name}'s address ${ip}`,
        quote: quoteValue(machine.origin, machine.name, 'address', ip),
      }
    : undefined;
}

function coveredTarget({ facts }: Machine, { subnet, idle }: DockerBridge): Covered | undefined {
  const failed = [
    ...facts.on('probe').filter(({ result }) => result === 'unreachable' || result === 'timeout'),
    ...facts
      .on('event')
      .flatMap(({ type, subject, origin }) =>
        type === 'join-api-unreachable' ? { target: hostOf(subject ?? '') ?? '', origin } : [],
      ),
  ].find(({ target }) => canonicalIp(target) && contains(subnet, target));
  return (
    failed && {
      what: `${failed.target}, which does not answer`,
      quote: quoteHost(failed.origin, `${failed.target} does not answer`, failed.target),
      doubtful: !idle,
    }
  );
}

function overlapsOn(
  machine: Machine,
  inCluster: (subnet: string) => (Covered | undefined)[],
  topology: Topology,
): Overlap[] {
  const { name } = machine;
  return dockerBridgesOn(machine, topology).flatMap((bridge) => {
    const lan = networksOn(machine.facts).find(({ cidr }) => overlaps(cidr, bridge.subnet));
    const [range, peer] = inCluster(bridge.subnet);
    // The nodes of kind, k3d and minikube are containers on such a bridge, of a host that is no node.
    const mayHoldNodes = !bridge.idle && !hasJoined(machine) && machine.roles.size === 0;
    const covered =
      (lan && { what: `${lan.cidr} on ${lan.device}`, quote: lan.quote }) ??
      range ??
      (mayHoldNodes ? undefined : peer) ??
      coveredTarget(machine, bridge);
    return covered ? { name, bridge, ...covered } : [];
  });
}

/** None is the default of a CNI or of Docker. */
const SPARE_RANGES = ['10.199.0.0/16', '100.127.0.0/16', '198.19.0.0/16'] as const;

function spareRange(group: Overlap[], topology: Topology): string {
  const lans = group.flatMap(({ name }) => networksOn(topology.facts.host(name)));
  const isFree = (range: string) =>
    !lans.some(({ cidr }) => overlaps(cidr, range)) &&
    !coveredRange(range, topology) &&
    !coveredMachine(range, topology);
  return SPARE_RANGES.find(isFree) ?? SPARE_RANGES[2];
}

function move({ name: on, bridge }: Overlap, free: string): FixStep[] {
  const pools = `"default-address-pools": [{"base": "${free.replace('.0.0/16', '.128.0/17')}", "size": 24}]`;
  const bip = bridge.name === 'docker0' ? `"bip": "${free.replace('.0/16', '.1/24')}" and ` : '';
  const restart = {
    text: `Set ${bip}${pools} in /etc/docker/daemon.json, and restart Docker.`,
    on,
    command: 'sudo systemctl restart docker',
  };
  if (bridge.name === 'docker0') return [restart];
  const id = bridge.name.slice('br-'.length);
  return [
    restart,
    {
      text: 'Stop the containers of that network and remove it. Compose makes it again, in the new range.',
      on,
      command: sh`sudo docker network rm ${id}`,
    },
  ];
}

function describe(group: NonEmpty<Overlap>, topology: Topology): Problem {
  const [{ name, bridge, what }] = group;
  const nodes = [...groupBy(group, (overlap) => overlap.name).values()].map(([first]) => first);
  const free = spareRange(group, topology);
  return {
    severity: 'error',
    nodes,
    affects: 'all',
    title: `Docker's bridge ${bridge.subnet} on ${who(nodes)} overlaps ${what}`,
    effect: 'The host sends traffic for those addresses into the bridge, where nothing answers.',
    settle: group.every(({ doubtful }) => doubtful)
      ? {
          text: 'See whether that address is a container of this host.',
          on: name,
          command: 'sudo docker network inspect $(sudo docker network ls -q) | grep IPv4Address',
        }
      : undefined,
    compared: group.map((overlap) => ({
      label: `${overlap.bridge.name} on ${overlap.name}`,
      value: overlap.bridge.subnet,
      note: `overlaps ${overlap.what}`,
      wrong: true,
    })),
    evidence: group.flatMap((overlap) => [overlap.bridge.quote, overlap.quote]),
    fix: {
      steps: onEach(nodes, (overlap) => move(overlap, free)),
      warning: `Restarting Docker restarts its containers. Check ${free} against your LANs and VPNs first.`,
      confirm: { text: `No bridge has a route to ${bridge.subnet}.`, on: name, command: 'ip route' },
    },
  };
}

export const dockerBridgeOverlapsNetwork: Check = {
  id: 'docker-bridge-overlaps-network',
  family: 'addresses',
  title: "Docker's bridge overlaps a network in use",
  explanation:
    'Docker takes 172.17.0.0/16 for docker0, and further ranges for each Compose network. The route stays even while the bridge is idle, so the host cannot reach real machines, pods or Services that have addresses there.',
  proof:
    "The subnet of docker0 or of a br-* device overlaps a network of the host, a cluster range, another machine's address, or an address that does not answer.",
  quietOn: [
    'A bridge that overlaps nothing',
    "flannel feeding Docker's --bip",
    "Nodes that are containers on that bridge, as kind's",
  ],
  remedy: "Change Docker's bip and address pools.",
  breaks: ['api-path', 'underlay'],
  run(topology) {
    const { facts } = topology;
    // Most hosts have the same few bridges.
    const judged = new Map<string, (Covered | undefined)[]>();
    const inCluster = (subnet: string) => {
      const covered = judged.get(subnet) ?? [
        coveredRange(subnet, topology),
        coveredMachine(subnet, topology),
      ];
      judged.set(subnet, covered);
      return covered;
    };
    const found = describedHosts(topology).flatMap((machine) => overlapsOn(machine, inCluster, topology));
    return unlessUnseen(
      isNonEmpty(found) ? [describe(found, topology)] : [],
      (facts.one('link') ?? facts.one('route')) !== undefined,
    );
  },
};
