import { quoteHost, type Quote } from '@/lib/topology/quote';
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

function seenBridges({ facts }: Machine): DockerBridge[] {
  const links = facts.on('link').flatMap((link) =>
    (link.addresses ?? []).map(({ subnet }) => ({
      name: link.name,
      subnet,
      idle: link.up === false,
      quote: quoteHost(originOf(link, 'addresses'), `${link.name} is on ${subnet}`, subnet),
    })),
  );
  const routes = facts
    .on('route')
    .flatMap((route) =>
      route.device && !route.via
        ? { name: route.device, subnet: route.to, idle: false, quote: quoteRoute(route) }
        : [],
    );
  const listings = [facts.whole('link'), facts.whole('route')];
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
function configuredBridge({ facts }: Machine, seen: DockerBridge[]): DockerBridge[] {
  const bip = settingOn(facts, 'docker', 'bip');
  const subnet = canonicalCidr(bip?.value ?? '');
  if (!bip || !subnet || seen.some(({ name }) => name === 'docker0') || facts.whole('link')) return [];
  return [
    { name: 'docker0', subnet, idle: false, quote: quoteHost(bip.origin, `bip: ${bip.value}`, bip.value) },
  ];
}

/** Without a CNI bridge, flannel hands the node's subnet to Docker. */
function isFlannelSubnet(subnet: string, { facts }: Machine, { network }: Topology): boolean {
  if (!cniProfile(network.cni).hostUnit || facts.on('link').some(({ name }) => name === 'cni0')) return false;
  if (facts.on('subnetEnv').some(({ subnets }) => subnets.includes(subnet))) return true;
  const hasTunnel = flannelDeviceOn(facts)?.addresses?.some(({ ip }) => contains(subnet, ip)) ?? false;
  const isInPool = network.pools.some(({ cidr }) => contains(cidr, subnet));
  return (subnet.endsWith('/24') || network.ipam === 'flannel-etcd') && (hasTunnel || isInPool);
}

/** Docker's bridges on a host, but for a docker0 that is the node's pod network by intent. */
export function dockerBridgesOn(machine: Machine, topology: Topology): DockerBridge[] {
  const seen = seenBridges(machine);
  return [...seen, ...configuredBridge(machine, seen)].filter(
    ({ name, subnet }) => name !== 'docker0' || !isFlannelSubnet(subnet, machine, topology),
  );
}
