import { nestedRuns } from '@/lib/net/blocks';
import { contains, overlaps, toRange } from '@/lib/net/range';
import { unique, type NonEmpty } from '@/lib/util/collections';
import type { Block, PodNetwork } from './cni/pod-network';
import type { Machine } from './machines';
import type { RangeSetting } from './range-settings';
import type { Topology } from './topology';

/** Sets of blocks that overlap and have different holders. */
export function overlappingBlocks(blocks: readonly Block[]): NonEmpty<Block>[] {
  return nestedRuns(blocks, ({ cidr }) => cidr).filter(
    (run) => unique(run.map(({ holder }) => holder)).length > 1,
  );
}

export function blocksOutside(ranges: readonly { cidr: string }[], blocks: readonly Block[]): Block[] {
  const outer = ranges.map(({ cidr }) => toRange(cidr));
  return blocks.filter(({ cidr }) => !outer.some((range) => contains(range, cidr)));
}

/** Everything that pods get addresses from: the pools, and any blocks that lie in none. */
export function podSpace({ pools, blocks }: PodNetwork): RangeSetting[] {
  const strays = blocksOutside(pools, blocks);
  return [
    ...pools,
    ...strays.map(({ cidr, kind, holder, origin }) => ({ cidr, definedBy: `${holder}'s ${kind}`, origin })),
  ];
}

interface HostOverlap {
  range: RangeSetting;
  hosts: NonEmpty<{ machine: Machine; ip: string }>;
}

/** Pod ranges that hold machines' own addresses. */
export function hostOverlaps({ network, machines }: Topology, ranges = podSpace(network)): HostOverlap[] {
  const items = [
    ...ranges.map((range) => ({ at: range.cidr, range, host: undefined })),
    ...machines.all.flatMap((machine) =>
      machine.addresses.map((ip) => ({ at: ip, range: undefined, host: { machine, ip } })),
    ),
  ];
  return nestedRuns(items, ({ at }) => at).flatMap(([{ range }, ...inside]) => {
    const [first, ...rest] = inside.flatMap(({ host }) => host ?? []);
    return range && first ? [{ range, hosts: [first, ...rest] }] : [];
  });
}

export function serviceOverlaps(
  { network, ranges }: Topology,
  podRanges = podSpace(network),
  serviceRanges = ranges.services,
): { pods: RangeSetting; services: RangeSetting }[] {
  return podRanges.flatMap((pods) =>
    serviceRanges.filter(({ cidr }) => overlaps(cidr, pods.cidr)).map((services) => ({ pods, services })),
  );
}
