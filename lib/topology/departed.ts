import type { FactIndex } from '@/lib/evidence/fact-index';
import { memoise } from '@/lib/util/memoise';
import { millisecondsOf } from '@/lib/util/time';
import { flannelDeviceOn } from './host';
import type { Machine } from './machines';

/** The collector probes only between Nodes, so these were Nodes before the newest list of them. */
const probedBefore = memoise((facts: FactIndex): Set<string | undefined> => {
  const listedAt = millisecondsOf(facts.wholeListing('node')?.time);
  const earlier = facts
    .all('peerProbe')
    .filter(({ plannedAt, origin }) => millisecondsOf(plannedAt ?? origin.time) < listedAt);
  return new Set(earlier.flatMap(({ origin, peer }) => [origin.host, peer]));
});

/** flannel then gives a device to none but Nodes. */
const flannelServesNodes = memoise((facts: FactIndex) =>
  facts.all('node').some(({ flannel }) => flannel?.managed),
);

/** It was a Node when it reported, and a later list of Nodes lacks it. */
export function hasDeparted(facts: FactIndex, { name, facts: own, node, host }: Machine): boolean {
  if (node || !host?.time) return false;
  const listedAt = millisecondsOf(facts.wholeListing('node')?.time);
  if (listedAt === 0) return false;
  if (probedBefore(facts).has(name)) return true;
  return millisecondsOf(host.time) < listedAt && flannelServesNodes(facts) && !!flannelDeviceOn(own);
}
