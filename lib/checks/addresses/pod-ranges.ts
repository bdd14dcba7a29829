import type { FixStep } from '@/lib/checks/finding';
import { familyOf, inAny, toRange } from '@/lib/net/range';
import { podSpace } from '@/lib/topology/overlaps';
import { statedRanges, type RangeSetting } from '@/lib/topology/range-settings';
import type { Topology } from '@/lib/topology/topology';

const SEE_PODS: FixStep = {
  text: 'See whether pods have addresses in that range.',
  command: 'kubectl get pods -A -o wide',
};

/**
 * The ranges that pods take addresses from. Where the CNI's own are not in the evidence, the cluster's range is the
 * best guess, unless pods are seen elsewhere; `settle` then says how to be sure.
 */
export function podRanges({ network, ranges, podAddresses }: Topology): {
  ranges: RangeSetting[];
  settle?: FixStep;
} {
  const known = podSpace(network);
  if (network.ipam !== 'unknown' && known.length > 0) return { ranges: known };
  // Cilium's default pool has nothing to do with the cluster's range.
  const guessed = known.length > 0 || network.ipam === 'cilium' ? known : ranges.cluster;
  const spans = guessed.map(({ cidr }) => toRange(cidr));
  const addresses = podAddresses.filter(({ ip }) => spans.some(({ family }) => family === familyOf(ip)));
  if (addresses.length === 0) return { ranges: guessed, settle: SEE_PODS };
  return { ranges: addresses.some(({ ip }) => inAny(spans, ip)) ? guessed : [] };
}

/** Without the range, the address of one Service stands for it. */
export const serviceRanges = ({ ranges, facts }: Topology): RangeSetting[] =>
  ranges.services.length > 0 ? ranges.services : statedRanges(facts, 'service-address').slice(0, 1);
