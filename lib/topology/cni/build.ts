import { cniOfAgent, daemonSetsOf } from './agents';
import { calicoNetwork } from './calico';
import { ciliumNetwork } from './cilium';
import { detectCni } from './detect';
import { flannelNetwork } from './flannel';
import { otherNetwork } from './other';
import type { CniReader, NetworkInput, PodNetwork } from './pod-network';

const READERS: Record<string, CniReader> = {
  flannel: flannelNetwork,
  // Canal's Calico only enforces policy; flannel routes.
  canal: flannelNetwork,
  calico: calicoNetwork,
  cilium: ciliumNetwork,
};

export function buildPodNetwork(input: NetworkInput): PodNetwork {
  const cni = detectCni(input);
  const names = cni === 'canal' ? ['canal', 'flannel'] : [cni];
  const agents = daemonSetsOf(input.facts).filter((daemonSet) => names.includes(cniOfAgent(daemonSet) ?? ''));
  return { cni, agents, ...(READERS[cni] ?? otherNetwork)(input, { cni, agents }) };
}
