import type { FactIndex } from '@/lib/evidence/fact-index';
import { originOf, type Known } from '@/lib/evidence/known';
import { contains, familyOf } from '@/lib/net/range';
import { podCidrIpam, statedPools } from './pod-cidr';
import { UNKNOWN_END, type CniFacts, type CniReader, type DataPath, type NetworkInput } from './pod-network';

function dataPathOf(facts: FactIndex): DataPath | null {
  const settings = facts.one('calicoSettings');
  const enabled = facts.all('calicoPool').filter((pool) => pool.forWorkloads && !pool.disabled);
  const pool = enabled.find(({ cidr }) => familyOf(cidr) === 4) ?? enabled[0];
  if (!pool || pool.assumed?.includes('ipipMode')) return null;
  const ipv6 = familyOf(pool.cidr) === 6;
  const plain = { transport: null, vni: null, overhead: 0, mtu: settings?.mtu ?? null };
  if (settings?.wireguard) {
    return {
      ...plain,
      backend: 'wireguard',
      transport: `UDP ${ipv6 ? 51821 : 51820}`,
      overhead: ipv6 ? 80 : 60,
    };
  }
  if (pool.vxlanMode !== 'Never') {
    const transport = `UDP ${settings?.vxlanPort ?? 4789}`;
    return {
      ...plain,
      backend: 'vxlan',
      transport,
      vni: settings?.vxlanVni ?? 4096,
      overhead: ipv6 ? 70 : 50,
    };
  }
  if (pool.ipipMode !== 'Never')
    return { ...plain, backend: 'ipip', transport: 'IP protocol 4', overhead: 20 };
  return { ...plain, backend: 'direct' };
}

function ipamOf(
  input: NetworkInput,
  agents: Known<'daemonSet'>[],
): Pick<CniFacts, 'ipam' | 'pools' | 'blocks'> {
  const { facts, machines } = input;
  const ipam = facts.one('calicoSettings')?.ipam;
  if (ipam === 'cloud') return { ipam, pools: [], blocks: [] };
  if (ipam === 'host-local' || agents.some(({ env }) => env?.USE_POD_CIDR === 'true'))
    return podCidrIpam(input);
  const owned = new Set(
    facts.all('calicoBlock').flatMap(({ cidr, ownerUnknown }) => (ownerUnknown ? [] : cidr)),
  );
  const distinct = facts
    .all('calicoBlock')
    .filter(({ cidr, ownerUnknown }) => !ownerUnknown || !owned.has(cidr));
  const blocks = distinct.map(({ cidr, node, origin }) => ({
    cidr,
    machine: node ? machines.find(node) : undefined,
    holder: node ?? 'no node',
    kind: 'IPAM block' as const,
    origin,
  }));
  // Disabling a pool stops new allocations only: it is in use until its last block goes.
  const pools = facts
    .all('calicoPool')
    .filter(
      (pool) => pool.forWorkloads && (!pool.disabled || blocks.some(({ cidr }) => contains(pool.cidr, cidr))),
    )
    .map(({ cidr, name, blockSize, assumed, origin }) => ({
      cidr,
      definedBy: `IPPool ${name}`,
      blockSize: assumed?.includes('blockSize') ? null : blockSize,
      origin,
    }));
  const workloadBlocks = blocks.filter(
    ({ cidr }) => !facts.all('calicoPool').some((pool) => !pool.forWorkloads && contains(pool.cidr, cidr)),
  );
  return {
    ipam: 'calico',
    pools: facts.one('calicoPool') ? pools : statedPools(input),
    blocks: workloadBlocks,
  };
}

export const calicoNetwork: CniReader = (input, { agents }) => {
  const dataPath = dataPathOf(input.facts);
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
  return { ...ipamOf(input, agents), dataPath, attachments };
};
