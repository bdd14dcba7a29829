import { deviceIsIn } from '@/lib/topology/cni/flannel-hosts';
import { quoteHost } from '@/lib/topology/quote';
import { cniProfile } from '@/lib/knowledge/cnis';
import { canonicalCidr, contains, familyOf } from '@/lib/net/range';
import { settingOn } from '@/lib/topology/host';
import { isLater } from '@/lib/evidence/order';
import type { Machine } from '@/lib/topology/machines';
import type { ClusterView } from '@/lib/topology/cluster-view';
import { groupBy } from '@/lib/util/collections';
import { subnetsOn, type HostNetwork } from './lans';

const DOCKER_DEVICE = /^(docker0|docker_gwbridge|br-[\da-f]{12})$/;

function seenBridges({ facts }: Machine): HostNetwork[] {
  const listings = [facts.whole('link'), facts.whole('route')];
  const bridges = subnetsOn(facts).filter(
    ({ device, cidr, via }) => DOCKER_DEVICE.test(device) && !via && familyOf(cidr) === 4,
  );
  return [...groupBy(bridges, ({ device }) => device).values()].flatMap((views) => {
    const last = views.reduce((a, b) =>
      a.cidr !== b.cidr && isLater(b.quote.origin, a.quote.origin) ? b : a,
    );
    const isGone = listings.some(
      (listing) => listing && views.every(({ quote }) => isLater(listing, quote.origin)),
    );
    return isGone ? [] : last;
  });
}

/** `bip` stands for docker0 where no device was listed. */
function configuredBridge({ facts }: Machine, seen: HostNetwork[]): HostNetwork[] {
  const bip = settingOn(facts, 'docker', 'bip');
  const subnet = canonicalCidr(bip?.value ?? '');
  if (!bip || !subnet || seen.some(({ device }) => device === 'docker0') || facts.whole('link')) return [];
  return [{ device: 'docker0', cidr: subnet, quote: quoteHost(bip.origin, `bip: ${bip.value}`, bip.value) }];
}

/** Without a CNI bridge, flannel hands the node's subnet to Docker. */
function isFlannelSubnet(subnet: string, machine: Machine, { network }: ClusterView): boolean {
  const { facts } = machine;
  if (!cniProfile(network.cni).hostUnit || facts.on('link').some(({ name }) => name === 'cni0')) return false;
  if (facts.on('subnetEnv').some(({ subnets }) => subnets.includes(subnet))) return true;

  const isInPool = network.pools.some(({ cidr }) => contains(cidr, subnet));
  return (
    (subnet.endsWith('/24') || network.ipam === 'flannel-etcd') && (deviceIsIn(machine, subnet) || isInPool)
  );
}

/** Docker's bridges on a host, but for a docker0 that is the node's pod network by intent. */
export function dockerBridgesOn(machine: Machine, cluster: ClusterView): HostNetwork[] {
  const seen = seenBridges(machine);
  return [...seen, ...configuredBridge(machine, seen)].filter(
    ({ device, cidr }) => device !== 'docker0' || !isFlannelSubnet(cidr, machine, cluster),
  );
}
