import type { Quote } from '@/lib/checks/finding';
import { quoteHost } from '@/lib/checks/quote';
import { originOf } from '@/lib/evidence/known';
import { cniProfile } from '@/lib/knowledge/cnis';
import { canonicalCidr, contains, familyOf } from '@/lib/net/range';
import { flannelDeviceOn, settingOn } from '@/lib/topology/host';
import { isLater } from '@/lib/evidence/order';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';
import { groupBy } from '@/lib/util/collections';
import { quoteRoute } from './host-networks';

export interface DockerBridge {
  name: string;
  subnet: string;
  /** It is known to have no container. */
  idle: boolean;
  quote: Quote;
}

const DOCKER_DEVICE = /^(docker0|docker_gwbridge|br-[\da-f]{12})$/;

function seenBridges({ name: host }: Machine, { facts }: Topology): DockerBridge[] {
  const links = facts.on(host, 'link').flatMap((link) =>
    (link.addresses ?? []).map(({ subnet }) => ({
      name: link.name,
      subnet,
      idle: link.up === false,
      quote: quoteHost(originOf(link, 'addresses'), `${link.name} is on ${subnet}`, subnet),
    })),
  );
  const routes = facts
    .on(host, 'route')
    .flatMap((route) =>
      route.device && !route.via
        ? { name: route.device, subnet: route.to, idle: false, quote: quoteRoute(route) }
        : [],
    );
  const listings = [facts.wholeOn(host, 'link'), facts.wholeOn(host, 'route')];
  const bridges = [...links, ...routes].filter(
    ({ name, subnet }) => DOCKER_DEVICE.test(name) && familyOf(subnet) === 4,
  );
  return [...groupBy(bridges, ({ name }) => name).values()].flatMap((views) => {
    const last = views.reduce((a, b) =>
      a.subnet !== b.subnet && isLater(b.quote.origin, a.quote.origin) ? b : a,
    );
    const isGone = listings.some(
      (listing) => listing && views.every(({ quote }) => isLater(listing, quote.origin)),
    );
    return isGone ? [] : last;
  });
}

/** `bip` stands for docker0 where no device was listed. */
function configuredBridge(
  { name: host }: Machine,
  seen: DockerBridge[],
  { facts }: Topology,
): DockerBridge[] {
  const bip = settingOn(facts, host, 'docker', 'bip');
  const subnet = canonicalCidr(bip?.value ?? '');
  if (!bip || !subnet || seen.some(({ name }) => name === 'docker0') || facts.wholeOn(host, 'link'))
    return [];
  return [
    { name: 'docker0', subnet, idle: false, quote: quoteHost(bip.origin, `bip: ${bip.value}`, bip.value) },
  ];
}

/** Without a CNI bridge, flannel hands the node's subnet to Docker. */
function isFlannelSubnet(subnet: string, { name: host }: Machine, { facts, network }: Topology): boolean {
  if (!cniProfile(network.cni).hostUnit || facts.on(host, 'link').some(({ name }) => name === 'cni0'))
    return false;
  if (facts.on(host, 'subnetEnv').some(({ subnets }) => subnets.includes(subnet))) return true;
  const hasTunnel = flannelDeviceOn(facts, host)?.addresses?.some(({ ip }) => contains(subnet, ip)) ?? false;
  const isInPool = network.pools.some(({ cidr }) => contains(cidr, subnet));
  return (subnet.endsWith('/24') || network.ipam === 'flannel-etcd') && (hasTunnel || isInPool);
}

/** Docker's bridges on a host, but for a docker0 that is the node's pod network by intent. */
export function dockerBridgesOn(machine: Machine, topology: Topology): DockerBridge[] {
  const seen = seenBridges(machine, topology);
  return [...seen, ...configuredBridge(machine, seen, topology)].filter(
    ({ name, subnet }) => name !== 'docker0' || !isFlannelSubnet(subnet, machine, topology),
  );
}
