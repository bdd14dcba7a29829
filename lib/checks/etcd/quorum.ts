import { isLost, majorityOf, votersOf } from '@/lib/topology/etcd-health';
import { votersAsked } from '@/lib/topology/etcd-log';
import { commits, isStalled } from '@/lib/topology/etcd-outage';
import { declaredOn } from '@/lib/topology/etcd-settings';
import type { Quorum } from '@/lib/topology/etcd-view';
import type { Topology } from '@/lib/topology/topology';

/** The checks that find why a member is down, or cut off. */
export const MEMBER_STOPPERS = [
  'etcd-cluster-id-mismatch',
  'etcd-peer-url-loopback',
  'etcd-peer-scheme-mismatch',
  'etcd-stale-member',
  'etcd-data-corrupt',
  'etcd-initial-cluster-mismatch',
  'etcd-cert-missing-san',
  'etcd-client-listener-loopback',
  'etcd-slow-disk',
  'node-ip-changed',
  'control-plane-certs-expired',
  'clock-skew',
  'advertise-address-wrong-interface',
  'inventory-ip-commented-out',
  'firewall-blocks-api-port',
  'stray-static-pod-manifest',
  'host-disk-full',
];

export type Majority = Pick<Quorum, 'voters' | 'needed'>;

/** The majority that etcd lacks, if it lacks one. Without a member list, the voters are those that anything tells of. */
export function missingMajority({ facts, etcd }: Topology): Majority | undefined {
  if (etcd.quorum) return etcd.quorum.held === false ? etcd.quorum : undefined;
  const seen = votersOf(etcd.members);
  const lost = seen.filter(isLost).length;
  const declared = seen.map(
    ({ machine }) => new Set(declaredOn(facts, machine).map(({ name }) => name)).size,
  );
  const voters = Math.max(seen.length, lost + 1, votersAsked(facts), ...declared);
  const needed = majorityOf(voters);
  const tooFew = lost > 1 && voters - lost < needed && !commits(facts);
  return tooFew || isStalled(facts) ? { voters, needed } : undefined;
}
