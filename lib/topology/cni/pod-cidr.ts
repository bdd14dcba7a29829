import { originOf } from '@/lib/evidence/known';
import { familyOf } from '@/lib/net/range';
import { statedRanges } from '@/lib/topology/range-settings';
import type { Addressing, Block, NetworkInput, Pool } from './pod-network';

export const podCidrBlocks = ({ machines }: Pick<NetworkInput, 'machines'>): Block[] =>
  machines.nodes.flatMap((machine) =>
    (machine.node.podCidrs ?? []).map((cidr) => ({
      cidr,
      machine,
      holder: machine.name,
      kind: 'podCIDR' as const,
      origin: originOf(machine.node, 'podCidrs'),
    })),
  );

/** A CNI's own ranges, where only a line of their objects was seen. */
export const statedPools = ({ facts }: NetworkInput): Pool[] =>
  statedRanges(facts, 'pool').map((range) => ({ ...range, blockSize: null }));

/** Addresses as the controller manager hands them out, for the CNIs that follow `spec.podCIDR`. */
export function podCidrIpam(input: NetworkInput): Addressing {
  const { cluster, nodeMask } = input.ranges;
  return {
    ipam: 'podCIDR',
    pools: cluster.map((range) => ({ ...range, blockSize: nodeMask[familyOf(range.cidr)] })),
    blocks: podCidrBlocks(input),
  };
}
