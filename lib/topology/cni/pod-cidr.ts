import { originOf } from '@/lib/evidence/known';
import { familyOf } from '@/lib/net/range';
import type { Block, CniFacts, NetworkInput } from './pod-network';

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

/** Addresses as the controller manager hands them out, for the CNIs that follow `spec.podCIDR`. */
export function podCidrIpam(input: NetworkInput): Pick<CniFacts, 'ipam' | 'pools' | 'blocks'> {
  const { cluster, nodeMask } = input.ranges;
  return {
    ipam: 'podCIDR',
    pools: cluster.map((range) => ({ ...range, blockSize: nodeMask[familyOf(range.cidr)] })),
    blocks: podCidrBlocks(input),
  };
}
