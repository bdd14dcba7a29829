/** The ranges of a CNI that hands out addresses itself, where its own objects were not seen. */
import { inAny, overlaps } from '@/lib/net/range';
import { cidrsOf, type RangeSetting } from '@/lib/topology/range-settings';
import type { Block, NetworkInput, Pool } from './pod-network';

export const statedPools = ({ facts }: NetworkInput): Pool[] =>
  facts
    .all('statedRange')
    .flatMap(({ type, cidr, definedBy, blockSize = null, origin }) =>
      type === 'pool' ? { cidr, definedBy, blockSize, origin } : [],
    );

/** A range that is only inferred must not raise an alarm: the real pool may be a part of it. */
function isClear({ machines, ranges }: NetworkInput): boolean {
  const taken = [...cidrsOf(ranges.services), ...machines.all.flatMap(({ addresses }) => addresses)];
  return !ranges.cluster.some(({ cidr }) => taken.some((other) => overlaps(cidr, other)));
}

interface Signs {
  /** What its agents make their first pool from. It may have been replaced since. */
  initial?: RangeSetting[];
  /** Addresses and blocks that it has handed out. */
  inUse: string[];
}

/** What is stated. Failing that, a range that it was meant to take and that holds all that is in use. */
export function ownPools(input: NetworkInput, cni: string, { initial = [], inUse }: Signs): Pool[] {
  const stated = statedPools(input);
  if (stated.length > 0) return stated;
  const { cluster } = input.ranges;
  const isInstallers = input.facts.one('setup')?.cni === cni;
  const fits = (ranges: RangeSetting[]) => {
    const cidrs = cidrsOf(ranges);
    return (
      cidrs.length > 0 && (inUse.length > 0 || isInstallers) && inUse.every((used) => inAny(cidrs, used))
    );
  };
  const likely = fits(initial) ? initial : fits(cluster) && (isInstallers || isClear(input)) ? cluster : [];
  return likely.map((range) => ({ ...range, blockSize: null, intended: true }));
}

export const podAddresses = ({ facts }: NetworkInput): string[] =>
  facts
    .all('pod')
    .flatMap(({ hostNetwork, phase, ips = [] }) => (hostNetwork === false && phase === 'Running' ? ips : []));

/** The ranges that a CNI writes on the Nodes. */
export const annotatedBlocks = ({ machines }: NetworkInput, cni: string): Block[] =>
  machines.nodes.flatMap((machine) => {
    const { name, node } = machine;
    const cidrs = node.ownRanges?.cni === cni ? node.ownRanges.cidrs : [];
    return cidrs.map((cidr): Block => ({
      cidr,
      machine,
      holder: name,
      kind: 'annotation',
      origin: node.origin,
    }));
  });
