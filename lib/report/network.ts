import { cniTitle } from '@/lib/knowledge/cnis';
import { freeBlocks } from '@/lib/net/blocks';
import { blockCount, compareRanges, contains, likelySubnet } from '@/lib/net/range';
import type { Block, PodNetwork, Pool } from '@/lib/topology/cni/pod-network';
import { blocksOutside, hostOverlaps, overlappingBlocks, serviceOverlaps } from '@/lib/topology/overlaps';
import type { Topology } from '@/lib/topology/topology';
import { unique } from '@/lib/util/collections';
import type { AddressBlock, AddressPool, RangeOverlap, ReportNetwork } from './report';

const BACKEND_TITLES = new Map([
  ['vxlan', 'VXLAN'],
  ['ipip', 'IPIP'],
  ['geneve', 'Geneve'],
  ['wireguard', 'WireGuard'],
  ['ipsec', 'IPsec'],
  ['direct', 'without a tunnel'],
]);

function summaryOf({ cni, dataPath }: PodNetwork): string {
  if (!dataPath) return cniTitle(cni);
  const { backend, transport, mtu } = dataPath;
  const title = `${cniTitle(cni)} ${BACKEND_TITLES.get(backend) ?? backend}`;
  return [title, transport, mtu && `MTU ${mtu}`].filter(Boolean).join(', ');
}

function describePool({ cidr, definedBy, blockSize }: Pool, blocks: AddressBlock[]): AddressPool {
  const inside = blocks.filter((block) => contains(cidr, block.cidr));
  const taken = inside.map((block) => block.cidr);
  return {
    cidr,
    definedBy,
    blockSize,
    capacity: blockSize === null ? null : blockCount(cidr, blockSize),
    free: blockSize === null ? null : freeBlocks(cidr, blockSize, taken),
    blocks: inside,
  };
}

function overlapsOf(topology: Topology, clashes: Block[][]): RangeOverlap[] {
  return [
    ...clashes.flatMap(([outer, inner]) =>
      outer && inner ? { podRange: outer.cidr, with: 'pods' as const, other: inner.cidr } : [],
    ),
    ...serviceOverlaps(topology).map(({ pods, services }) => ({
      podRange: pods.cidr,
      with: 'services' as const,
      other: services.cidr,
    })),
    ...hostOverlaps(topology).flatMap(({ range, hosts }) =>
      unique(hosts.map(({ ip }) => likelySubnet(ip))).map((other) => ({
        podRange: range.cidr,
        with: 'host' as const,
        other,
      })),
    ),
  ];
}

function hostSubnets({ machines }: Topology): string[] {
  const subnets = machines.all.flatMap(({ addresses, node }) =>
    (node?.internalIps ?? addresses).map(
      (ip) => node?.calico?.addresses.find((address) => address.ip === ip)?.subnet ?? likelySubnet(ip),
    ),
  );
  return unique(subnets).sort(compareRanges);
}

export function describeNetwork(topology: Topology): ReportNetwork {
  const { network, ranges } = topology;
  const clashes = overlappingBlocks(network.blocks);
  const clashing = new Set(clashes.flat());
  const describe = (blocks: Block[]): AddressBlock[] =>
    blocks
      .map((block) => ({
        cidr: block.cidr,
        node: block.machine?.name ?? null,
        overlaps: clashing.has(block),
      }))
      .sort((a, b) => compareRanges(a.cidr, b.cidr));
  const blocks = describe(network.blocks);
  return {
    cni: network.cni,
    summary: summaryOf(network),
    dataPath: network.dataPath,
    podRanges: network.pools.map(({ cidr }) => cidr),
    serviceRanges: ranges.services.map(({ cidr }) => cidr),
    hostSubnets: hostSubnets(topology),
    pools: network.pools.map((pool) => describePool(pool, blocks)),
    strayBlocks: describe(blocksOutside(network.pools, network.blocks)),
    overlaps: overlapsOf(topology, clashes),
  };
}
