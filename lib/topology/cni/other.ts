import { rangeSettings } from '@/lib/topology/range-settings';
import { podCidrIpam, statedPools } from './pod-cidr';
import {
  UNKNOWN_END,
  type CniFacts,
  type CniReader,
  type NetworkInput,
  type PodNetwork,
} from './pod-network';

const WEAVE_DEFAULT_RANGE = '10.32.0.0/12';

function ipamOf(
  input: NetworkInput,
  { cni, agents }: Pick<PodNetwork, 'cni' | 'agents'>,
): Pick<CniFacts, 'ipam' | 'pools' | 'blocks'> {
  switch (cni) {
    case 'kindnet':
    case 'antrea':
    case 'cloud-routes':
      return podCidrIpam(input);
    case 'kube-router': {
      const ipam = podCidrIpam(input);
      const overridden = input.machines.nodes.flatMap((machine) =>
        (machine.node.kubeRouterCidrs ?? []).map((cidr) => ({
          cidr,
          machine,
          holder: machine.name,
          kind: 'podCIDR' as const,
          origin: machine.origin,
        })),
      );
      const rest = ipam.blocks.filter(({ machine }) => !machine?.node?.kubeRouterCidrs?.length);
      return { ...ipam, blocks: [...rest, ...overridden] };
    }
    case 'aws-vpc':
    case 'azure':
      return { ipam: 'cloud', pools: [], blocks: [] };
    case 'weave': {
      const ranges = agents.flatMap(({ env, origin }) =>
        env
          ? rangeSettings([env.IPALLOC_RANGE ?? WEAVE_DEFAULT_RANGE], 'weave-net IPALLOC_RANGE', origin)
          : [],
      );
      const pools = ranges.map((range) => ({ ...range, blockSize: null }));
      return { ipam: 'own', pools: pools.length > 0 ? pools : statedPools(input), blocks: [] };
    }
    case 'unknown':
      // podCIDRs are shown as all that is known. Checks must not take them for the pods' real ranges.
      return { ...podCidrIpam(input), ipam: 'unknown' };
    default:
      return { ipam: 'own', pools: [], blocks: [] };
  }
}

/** A CNI that is known by name only, or not at all. Its links are unknown. */
export const otherNetwork: CniReader = (input, detected) => ({
  ...ipamOf(input, detected),
  dataPath: null,
  attachments: new Map(input.machines.nodes.map(({ name, origin }) => [name, { ...UNKNOWN_END, origin }])),
});
