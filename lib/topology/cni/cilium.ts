import type { Known } from '@/lib/evidence/known';
import { familyOf } from '@/lib/net/range';
import { rangeSettings } from '@/lib/topology/range-settings';
import { podCidrIpam, statedPools } from './pod-cidr';
import { UNKNOWN_END, type CniFacts, type CniReader, type DataPath, type NetworkInput } from './pod-network';

const TUNNEL_PORTS = { vxlan: 8472, geneve: 6081 };

function dataPathOf(config: Known<'ciliumConfig'> | undefined): DataPath | null {
  if (!config) return null;
  const { tunnel, tunnelPort } = config;
  // Cilium's `mtu` setting is the underlay's, and its VNI field carries identities.
  const common = { vni: null, mtu: null };
  if (!tunnel) return { ...common, backend: 'direct', transport: null, overhead: 0 };
  return { ...common, backend: tunnel, transport: `UDP ${tunnelPort ?? TUNNEL_PORTS[tunnel]}`, overhead: 50 };
}

function clusterPools(config: Known<'ciliumConfig'> | undefined): CniFacts['pools'] {
  if (!config || (config.ipam ?? 'cluster-pool') !== 'cluster-pool') return [];
  const enabled = config.poolRanges.filter((cidr) => (familyOf(cidr) === 4 ? config.ipv4 : config.ipv6));
  return enabled.flatMap((cidr) => {
    const family = familyOf(cidr);
    const blockSize = family === 4 ? (config.ipv4MaskSize ?? 24) : (config.ipv6MaskSize ?? 120);
    const ranges = rangeSettings([cidr], `cilium-config cluster-pool-ipv${family}-cidr`, config.origin);
    return ranges.map((range) => ({ ...range, blockSize }));
  });
}

function ipamOf(input: NetworkInput): Pick<CniFacts, 'ipam' | 'pools' | 'blocks'> {
  const config = input.facts.one('ciliumConfig');
  switch (config?.ipam) {
    case 'kubernetes':
      return podCidrIpam(input);
    case 'eni':
    case 'azure':
    case 'alibabacloud':
      return { ipam: 'cloud', pools: [], blocks: [] };
    case 'crd':
    case 'delegated-plugin':
      return { ipam: 'own', pools: [], blocks: [] };
    default: {
      const blocks = input.facts.all('ciliumNode').flatMap(({ name, podCidrs, origin }) => {
        const holder = {
          // Only a whole list of Nodes shows that a CiliumNode has outlived its machine.
          machine: input.facts.wholeListing('node')
            ? input.machines.named(name)
            : input.machines.place({ name, origin }),
          holder: name,
          kind: 'CiliumNode' as const,
          origin,
        };
        return podCidrs.map((cidr) => ({ cidr, ...holder }));
      });
      return { ipam: 'cilium', pools: config ? clusterPools(config) : statedPools(input), blocks };
    }
  }
}

export const ciliumNetwork: CniReader = (input) => {
  const dataPath = dataPathOf(input.facts.one('ciliumConfig'));
  const ciliumNodes = new Map(input.facts.all('ciliumNode').map((node) => [node.name, node]));
  const attachments: CniFacts['attachments'] = new Map();
  for (const machine of input.machines.nodes) {
    const own = ciliumNodes.get(machine.name);
    attachments.set(machine.name, {
      ...UNKNOWN_END,
      endpoint: own?.addresses[0] ?? null,
      backend: dataPath?.backend ?? null,
      origin: own?.origin ?? machine.origin,
    });
  }
  return { ...ipamOf(input), dataPath, attachments };
};
