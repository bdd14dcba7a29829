import type { Known } from '@/lib/evidence/known';
import { allocatorOf } from '@/lib/knowledge/cnis';
import { familyOf, inAny, ipv4Number, toRange, type Range } from '@/lib/net/range';
import type { NetworkInput, PodNetwork } from './cni/pod-network';
import type { Machine } from './machines';
import { isSilent, networkedPods } from './node-status';

/** An address that a running pod holds on the pod network. */
export interface PodAddress {
  machine: Machine;
  pod: Known<'pod'>;
  ip: string;
  /** Whether it lies in what the CNI gave this machine; undefined when that is not known. */
  inRange: boolean | undefined;
}

function rangesByMachine({ facts }: NetworkInput, network: PodNetwork): (machine: Machine) => Range[] {
  if (network.ipam === 'cloud' || network.ipam === 'unknown') return () => [];
  const { borrows } = allocatorOf(network);
  if (borrows || network.ipam === 'own') {
    // Pods keep their addresses from a disabled pool.
    const pools = (borrows ? facts.all('calicoPool') : network.pools).map(({ cidr }) => toRange(cidr));
    return () => pools;
  }
  return ({ blocks }) => blocks.map(({ cidr }) => toRange(cidr));
}

/** IPv4 is compared as plain numbers, since there may be 150,000 addresses. */
function membershipOf(ranges: Range[]): (ip: string) => boolean | undefined {
  const ipv4 = ranges.flatMap(({ family, first, last }) =>
    family === 4 ? { first: Number(first), last: Number(last) } : [],
  );
  return (ip) => {
    if (familyOf(ip) === 6) return ipv4.length < ranges.length ? inAny(ranges, ip) : undefined;
    const address = ipv4Number(ip);
    return ipv4.length > 0 ? ipv4.some(({ first, last }) => first <= address && address <= last) : undefined;
  };
}

export function podAddresses(input: NetworkInput, network: PodNetwork): PodAddress[] {
  const rangesOf = rangesByMachine(input, network);
  const held: PodAddress[] = [];
  for (const machine of input.machines.all.filter((candidate) => !isSilent(candidate))) {
    const liesIn = membershipOf(rangesOf(machine));
    for (const pod of networkedPods(machine)) {
      if ((pod.phase ?? 'Running') !== 'Running') continue;
      for (const ip of pod.ips ?? []) held.push({ machine, pod, ip, inRange: liesIn(ip) });
    }
  }
  return held;
}
