import type { FactIndex } from '@/lib/evidence/fact-index';
import { originOf, type Known } from '@/lib/evidence/known';
import { calico } from '@/lib/knowledge/cnis/calico';
import { backendOf, backendOfDevice, isPodLink } from '@/lib/knowledge/cnis/devices';
import { BGP_PORT } from '@/lib/knowledge/cnis/profile';
import { contains, familyOf } from '@/lib/net/range';
import { cidrsOf, rangeSettings } from '@/lib/topology/range-settings';
import { unique } from '@/lib/util/collections';
import { ownPools, podAddresses } from './own-pools';
import { podCidrIpam } from './pod-cidr';
import {
  dataPathOf,
  statedBy,
  UNKNOWN_END,
  type Addressing,
  type CniFacts,
  type CniReader,
  type DataPath,
  type NetworkInput,
} from './pod-network';

type Agent = Known<'daemonSet'>;

/** A device may be left over or idle, so only the routes through it count. */
const routedTunnels = (facts: FactIndex): string[] =>
  unique(facts.all('route').flatMap(({ device = '' }) => backendOfDevice(device, calico)?.name ?? []));

/** Without a pool: the tunnel that nodes have an address for or route through, or else the one that the first pool was to have. */
function likelyTunnel(facts: FactIndex, agents: Agent[]): string | undefined {
  const annotated = facts.all('node').flatMap(({ calico: own }) => own ?? []);
  const tunnels =
    annotated.length > 0 ? unique(annotated.flatMap((own) => own.tunnels ?? [])) : routedTunnels(facts);
  if (tunnels.includes('wireguard')) return 'wireguard';
  if (annotated.length > 0 || facts.one('link')) return tunnels.length === 1 ? tunnels[0] : undefined;
  const isOn = (variable: string) => agents.some(({ env }) => /^(always|cross)/i.test(env?.[variable] ?? ''));
  if (isOn('CALICO_IPV4POOL_VXLAN')) return 'vxlan';
  return isOn('CALICO_IPV4POOL_IPIP') ? 'ipip' : facts.one('calicoSettings')?.encapsulation;
}

function likelyPools(input: NetworkInput, agents: Agent[]) {
  const initial = agents.flatMap(({ env = {}, origin }) =>
    ['CALICO_IPV4POOL_CIDR', 'CALICO_IPV6POOL_CIDR'].flatMap((name) =>
      rangeSettings([env[name] ?? ''], `calico-node ${name}`, origin),
    ),
  );
  const tunnelIps = input.machines.nodes.flatMap(({ node }) => node.calico?.tunnelIps ?? []);
  const routed = input.facts
    .all('route')
    .flatMap(({ to, device = '' }) => (isPodLink(device) && familyOf(to) === 4 ? to : []));
  return ownPools(input, calico.id, { initial, inUse: [...tunnelIps, ...podAddresses(input), ...routed] });
}

function pathInUse(facts: FactIndex, agents: Agent[]): DataPath | null {
  const settings = facts.one('calicoSettings');
  const enabled = facts.all('calicoPool').filter((pool) => pool.forWorkloads && !pool.disabled);
  const pool = enabled.find(({ cidr }) => familyOf(cidr) === 4) ?? enabled[0];
  if (!pool || pool.assumed?.includes('ipipMode')) {
    const likely = backendOf(calico, likelyTunnel(facts, agents));
    const port = likely?.vni && settings?.vxlanPort;
    return likely
      ? dataPathOf(likely, { port, vni: settings?.vxlanVni, mtu: settings?.mtu, assumed: true })
      : null;
  }
  const wrapped = pool.vxlanMode !== 'Never' ? 'vxlan' : pool.ipipMode !== 'Never' ? 'ipip' : 'direct';
  const backend = backendOf(calico, settings?.wireguard ? 'wireguard' : wrapped);
  if (!backend) return null;
  const set = backend.vni ? { port: settings?.vxlanPort, vni: settings?.vxlanVni } : {};
  return dataPathOf(
    { ...backend, ...(familyOf(pool.cidr) === 6 && backend.ipv6) },
    { ...set, mtu: settings?.mtu },
  );
}

function ipamOf(input: NetworkInput, agents: Agent[]): Addressing {
  const { facts, machines } = input;
  const ipam = facts.one('calicoSettings')?.ipam;
  if (ipam === 'cloud') return { ipam, pools: [], blocks: [] };
  if (ipam === 'host-local' || agents.some(({ env }) => env?.USE_POD_CIDR === 'true'))
    return podCidrIpam(input);
  const [allPools, allBlocks] = [facts.all('calicoPool'), facts.all('calicoBlock')];
  const owned = new Set(cidrsOf(allBlocks.filter(({ ownerUnknown }) => !ownerUnknown)));
  const distinct = allBlocks.filter(({ cidr, ownerUnknown }) => !ownerUnknown || !owned.has(cidr));
  const blocks = distinct.map(({ cidr, node, origin }) => ({
    cidr,
    machine: node ? machines.find(node) : undefined,
    holder: node ?? 'no node',
    kind: 'IPAM block' as const,
    origin,
  }));
  // Disabling a pool stops new allocations only: it is in use until its last block goes.
  const pools = allPools
    .filter(
      (pool) => pool.forWorkloads && (!pool.disabled || blocks.some(({ cidr }) => contains(pool.cidr, cidr))),
    )
    .map(({ cidr, name, blockSize, assumed, origin }) => ({
      cidr,
      definedBy: `IPPool ${name}`,
      blockSize: assumed?.includes('blockSize') ? null : blockSize,
      origin,
    }));
  return {
    ipam: 'calico',
    pools: facts.one('calicoPool') ? pools : likelyPools(input, agents),
    blocks: blocks.filter(
      ({ cidr }) => !allPools.some((pool) => !pool.forWorkloads && contains(pool.cidr, cidr)),
    ),
    // Pods keep their addresses from a disabled pool.
    sharedRanges: cidrsOf(allPools),
  };
}

const read: CniReader['read'] = (input, { agents }) => {
  const dataPath = pathInUse(input.facts, agents);
  const attachments: CniFacts['attachments'] = new Map();
  for (const { name, node } of input.machines.nodes) {
    attachments.set(name, {
      ...UNKNOWN_END,
      endpoint: node.calico?.addresses[0]?.ip ?? null,
      backend: dataPath?.backend ?? null,
      vni: dataPath?.vni ?? null,
      // The annotation outlives a change from VXLAN to another mode.
      vtepMac: !dataPath || dataPath.backend === 'vxlan' ? (node.calico?.vtepMac ?? null) : null,
      origin: originOf(node, 'calico'),
    });
  }
  const routing = input.facts.all('calicoSettings').find(({ backend }) => backend)?.backend;
  const bgpPort = routing === undefined ? undefined : routing === 'bird' ? BGP_PORT : null;
  return { ...ipamOf(input, agents), dataPath, attachments, bgpPort };
};

const HELPERS = /^calico-(kube-controllers|typha)-/;

export const calicoReader: CniReader = {
  read,
  byConfiguration: ({ facts }) =>
    (facts.one('calicoPool') ??
    facts.one('calicoSettings') ??
    (/calico/i.test(statedBy(facts)) || facts.all('pod').some(({ name }) => HELPERS.test(name))))
      ? calico.id
      : undefined,
  runsOnHosts: (facts) => !!facts.one('bgpPeer'),
  onlyEnforcesPolicy({ env }, facts) {
    const settings = facts.one('calicoSettings');
    return settings?.ipam === 'cloud' || (env?.CALICO_NETWORKING_BACKEND ?? settings?.backend) === 'none';
  },
  // Without a tunnel, its routes may rightly lead to a router, or be left to one.
  wayTo({ backend }, { node }, _, endpoint) {
    const [tunnelIp, leftOver] = node?.calico?.tunnelIps ?? [];
    const device = backendOf(calico, backend)?.device;
    if (backend === 'vxlan') return { via: leftOver ? undefined : tunnelIp, device };
    return backend === 'ipip' ? { via: endpoint, device } : undefined;
  },
  addressesOf: ({ network }, { node }) =>
    network.dataPath?.transport ? (node?.calico?.tunnelIps ?? []) : [],
};
