/** The address by which Calico knows each node, and whether its peers can use it. */
import { quoteEvent, quoteHost, quoteValue, type Quote } from '@/lib/topology/quote';
import { originOf, type Known } from '@/lib/evidence/known';
import { canonicalCidr, canonicalIp, contains, familyOf, likelySubnet, ofFamily } from '@/lib/net/range';
import { hostOf } from '@/lib/net/scope';
import { agentPodOn } from './agents';
import { NAT_ADDRESS } from '@/lib/topology/host';
import { standing } from '@/lib/topology/standing';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { groupBy, only, unique, uniqueBy } from '@/lib/util/collections';
import { downSessions, type DownSession } from './calico-sessions';

/** Devices whose addresses are the same on many hosts, or reach no other. */
const LOCAL_DEVICE =
  /^(docker|br-[\da-f]{12}|virbr|lx[cd]br|podman|nerdctl|cni|kube-ipvs|nodelocaldns|dummy)/;

interface Detected {
  machine: Machine;
  ip: string;
  subnet: string;
  device?: string;
  quote: Quote;
}

export interface WrongAddress {
  name: string;
  ip: string;
  why: 'shared' | 'local' | 'nat' | 'virtual' | 'apart';
  device?: string;
  /** The node that Calico says has it too. */
  holder?: string;
  /** The address that its kubelet reports. */
  expected: string | undefined;
  certain: boolean;
  quotes: Quote[];
}

const nodeIpOf = ({ node, addresses }: Machine) => ofFamily(node?.internalIps ?? addresses, 4)[0];

function annotated(machine: Machine): Detected | undefined {
  const { node } = machine;
  const address = node?.calico?.addresses.find(({ ip }) => familyOf(ip) === 4);
  if (!node || !address) return undefined;
  const [origin, key] = [originOf(node, 'calico'), 'projectcalico.org/IPv4Address'];
  return { machine, ...address, quote: quoteValue(origin, `Node ${node.name}`, key, address.ip) };
}

function logged(machine: Machine): Detected | undefined {
  const event = standing(machine.facts, 'calico-address-detected');
  const { address = '', device } = event?.values ?? {};
  const [ip, subnet] = [canonicalIp(address.replace(/\/.*/, '')), canonicalCidr(address)];
  return event && ip && subnet ? { machine, ip, subnet, device, quote: quoteEvent(event) } : undefined;
}

/** In a full mesh, the one address that is no node's belongs to the one node that has no session. */
function peerLeftOver({ machine, peer }: DownSession, { machines }: Topology): Machine | undefined {
  if (peer ?? !machine.facts.whole('bgpPeer')) return peer;
  const peers = machine.facts.on('bgpPeer').map((session) => machines.find(session.address));
  const listed = new Set(peers);
  const absent = machines.all.filter((node) => node !== machine && nodeIpOf(node) && !listed.has(node));
  return peers.filter((known) => !known).length === 1 ? only(absent) : undefined;
}

function detectedAddresses(down: DownSession[], topology: Topology): Detected[] {
  const own = topology.machines.all.flatMap((machine) => annotated(machine) ?? logged(machine) ?? []);
  const sessions = uniqueBy(down, ({ address }) => (familyOf(address) === 4 ? address : undefined));
  const byPeers = sessions.flatMap((session) => {
    const { address: ip, quote } = session;
    const machine = peerLeftOver(session, topology);
    return machine ? { machine, ip, subnet: likelySubnet(ip), quote } : [];
  });
  return uniqueBy([...own, ...byPeers], ({ machine }) => machine);
}

interface Cluster {
  topology: Topology;
  holders: Map<string, Detected[]>;
  /** By the subnet of their Calico address or, without one, of their own. */
  neighbours: Map<string, unknown[]>;
  established: Set<string>;
  /** The ends of the sessions that are down: one by its machine, the other by its address. */
  troubled: Set<Machine | string>;
}

type Reason = Pick<WrongAddress, 'why' | 'device' | 'certain'>;

function reasonAgainst(
  detected: Detected,
  link: Known<'link'> | undefined,
  cluster: Cluster,
): Reason | undefined {
  const { machine, ip, subnet, device = link?.name } = detected;
  const { machines, install, network } = cluster.topology;
  const expected = nodeIpOf(machine);
  if ((cluster.holders.get(ip)?.length ?? 0) > 1) return { why: 'shared', certain: true };
  if (ip === expected && !LOCAL_DEVICE.test(device ?? '')) return undefined;
  if (machines.all.length < 2 && machine.node) return undefined;
  if (device && LOCAL_DEVICE.test(device)) return { why: 'local', device, certain: true };
  if (!expected) return undefined;
  if (ip === NAT_ADDRESS) return { why: 'nat', certain: true };
  const isSecondary = link?.addresses?.some((other) => other.ip === expected) ?? false;
  if (isSecondary || ip === hostOf(install.apiEndpoint ?? '')) return { why: 'virtual', certain: true };
  const isUp =
    cluster.established.has(ip) || machine.facts.on('bgpPeer').some(({ established }) => established);
  const isTroubled =
    cluster.troubled.has(machine) ||
    cluster.troubled.has(ip) ||
    agentPodOn(machine, network.agents)?.ready === false;
  const isAlone =
    cluster.neighbours.get(subnet)?.length === 1 &&
    cluster.neighbours.size > 1 &&
    !contains(subnet, expected);
  if (isUp || !(isTroubled || isAlone)) return undefined;
  return { why: 'apart', device, certain: isTroubled && isAlone };
}

function clusterOf(detected: Detected[], down: DownSession[], topology: Topology): Cluster {
  const known = new Set(detected.map(({ machine }) => machine));
  const others = topology.machines.all.flatMap((machine) =>
    known.has(machine) ? [] : (nodeIpOf(machine) ?? []),
  );
  return {
    topology,
    holders: groupBy(detected, ({ ip }) => ip),
    neighbours: groupBy(
      [...detected.map(({ subnet }) => subnet), ...others.map(likelySubnet)],
      (subnet) => subnet,
    ),
    established: new Set(
      topology.facts.all('bgpPeer').flatMap(({ address, established }) => (established ? address : [])),
    ),
    troubled: new Set(down.flatMap((session) => [session.machine, session.address])),
  };
}

/** calico-node exits when the address that it detected is another node's. Unless that is the holder's own, both are wrong. */
function clashes({ facts, machines, network }: Topology): WrongAddress[] {
  return machines.all.flatMap((machine) => {
    const event = standing(machine.facts, 'calico-address-taken', 'calico-started');
    const { holder = '', address = '' } = event?.values ?? {};
    const ip = canonicalIp(address);
    if (!event || !ip || agentPodOn(machine, network.agents)?.ready) return [];
    const other = machines.find(holder);
    const common = { ip, why: 'shared' as const, certain: true, quotes: [quoteEvent(event)] };
    const own = { ...common, name: machine.name, expected: nodeIpOf(machine), holder };
    const isHoldersOwn = other ? nodeIpOf(other) === ip : facts.wholeListing('node') !== undefined;
    if (isHoldersOwn || own.expected === ip) return [own];
    return [own, { ...common, name: other?.name ?? holder, expected: other && nodeIpOf(other) }];
  });
}

export function wrongAddresses(topology: Topology): WrongAddress[] {
  const down = downSessions(topology);
  const detected = detectedAddresses(down, topology);
  const cluster = clusterOf(detected, down, topology);
  const judged = detected.flatMap((one): WrongAddress[] => {
    const { machine, ip, quote } = one;
    const link = machine.facts.on('link').find(({ addresses }) => addresses?.some((own) => own.ip === ip));
    const reason = reasonAgainst(one, link, cluster);
    const quotes = [quote, ...(link ? [quoteHost(link.origin, `${link.name}: ${ip}`, link.name)] : [])];
    return reason ? [{ name: machine.name, ip, expected: nodeIpOf(machine), quotes, ...reason }] : [];
  });
  const byName = groupBy([...judged, ...clashes(topology)], ({ name }) => name);
  return [...byName.values()].map((alike) => ({
    ...alike[0],
    certain: alike.some(({ certain }) => certain),
    quotes: unique(alike.flatMap(({ quotes }) => quotes)),
  }));
}
