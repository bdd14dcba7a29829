import { cniProfile } from '@/lib/knowledge/cnis';
import { cniOfAgent, daemonSetsOf } from './agents';
import { detectCni } from './detect';
import type { NetworkInput, PodNetwork } from './pod-network';
import { readerOf } from './readers';

export function buildPodNetwork(input: NetworkInput): PodNetwork {
  const cni = detectCni(input);
  const names = [cni, cniProfile(cni).parts?.[0] ?? cni];
  const agents = daemonSetsOf(input.facts).filter((daemonSet) => names.includes(cniOfAgent(daemonSet) ?? ''));
  return { cni, agents, ...readerOf(cni).read(input, { cni, agents }) };
}
