import type { Known } from '@/lib/evidence/known';
import { cniProfile } from '@/lib/knowledge/cnis';
import { backendOf } from '@/lib/knowledge/cnis/devices';
import type { CniProfile, Settings } from '@/lib/knowledge/cnis/profile';
import { cidrsOf, rangeSettings } from '@/lib/topology/range-settings';
import { cniOfAgent } from './agents';
import { annotatedBlocks, ownPools } from './own-pools';
import { nodeBlocks, podCidrIpam } from './pod-cidr';
import { dataPathOf, UNKNOWN_END, type Addressing, type CniReader, type NetworkInput } from './pod-network';

type Agent = Known<'daemonSet'>;

/** Defaults hold only for an agent whose spec was seen. */
const settingsOf = (agent: Agent): Settings =>
  ((agent.flags ?? agent.env) &&
    cniProfile(cniOfAgent(agent)).settings?.(agent.flags ?? {}, agent.env ?? {})) ??
  {};

function fromNodes(input: NetworkInput, { nodeRanges }: CniProfile): Addressing {
  const ipam = podCidrIpam(input);
  if (!nodeRanges) return ipam;
  const overridden = input.machines.nodes.flatMap((machine) =>
    nodeBlocks(machine, machine.node[nodeRanges] ?? [], machine.origin),
  );
  const rest = ipam.blocks.filter(({ machine }) => !machine?.node?.[nodeRanges]?.length);
  return { ...ipam, blocks: [...rest, ...overridden] };
}

function ipamOf(input: NetworkInput, profile: CniProfile, agents: Agent[]): Addressing {
  // podCIDRs are shown as all that is known. Checks must not take them for the pods' real ranges.
  if (profile.id === 'unknown') return { ...podCidrIpam(input), ipam: 'unknown' };
  if (profile.ipam === 'cloud') return { ipam: 'cloud', pools: [], blocks: [] };
  const pools = agents.flatMap((agent) => {
    const { podRange } = settingsOf(agent);
    const ranges = podRange ? rangeSettings(podRange.cidr.split(','), podRange.definedBy, agent.origin) : [];
    return ranges.map((range) => ({ ...range, blockSize: null }));
  });
  if (profile.ipam === 'podCIDR') {
    const ipam = fromNodes(input, profile);
    return ipam.pools.length > 0 ? ipam : { ...ipam, pools };
  }
  const blocks = annotatedBlocks(input, profile.id);
  return {
    ipam: 'own',
    pools: pools.length > 0 ? pools : ownPools(input, profile.id, { inUse: cidrsOf(blocks) }),
    blocks,
  };
}

/** For a CNI that keeps no objects of its own: all comes from its profile and its agents' settings. */
export const profileReader: CniReader = {
  read(input, { cni, agents }) {
    const profile = cniProfile(cni);
    const { backend, udpPort, mtu, acrossSubnetsOnly, bgpPort } =
      agents.map(settingsOf).find((settings) => settings.backend && !settings.onlyPolicy) ?? {};
    const known = backendOf(profile, profile.hasOneBackend ? profile.usualBackend : backend);
    const setup = input.facts.all('setup').find((stated) => stated.cni === cni);
    const assumed = !backend && !!known?.udpPort && !setup?.port;
    const end = { ...UNKNOWN_END, backend: known?.name ?? null };
    return {
      ...ipamOf(input, profile, agents),
      dataPath: known
        ? dataPathOf(known, { port: udpPort ?? setup?.port, mtu: mtu ?? setup?.mtu, assumed })
        : null,
      attachments: new Map(input.machines.nodes.map(({ name, origin }) => [name, { ...end, origin }])),
      acrossSubnetsOnly,
      bgpPort,
    };
  },
  onlyEnforcesPolicy: (agent) => settingsOf(agent).onlyPolicy ?? false,
};
