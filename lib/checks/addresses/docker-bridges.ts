import type { Quote } from '@/lib/checks/finding';
import { quoteHost } from '@/lib/checks/quote';
import { originOf } from '@/lib/evidence/known';
import { canonicalCidr, familyOf, inAny } from '@/lib/net/range';
import { flannelDeviceOn, isLater, settingOn } from '@/lib/topology/host';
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

/** Docker's bridges on a host, but for a docker0 that flannel gave the node's pod subnet. */
export function dockerBridgesOn(machine: Machine, topology: Topology): DockerBridge[] {
  const { facts, network } = topology;
  const seen = seenBridges(machine, topology);
  const bip = settingOn(facts, machine.name, 'docker', 'bip');
  const subnet = canonicalCidr(bip?.value ?? '');
  const isShown = seen.some(({ name }) => name === 'docker0') || facts.wholeOn(machine.name, 'link');
  const configured =
    bip && subnet && !isShown
      ? [
          {
            name: 'docker0',
            subnet,
            idle: false,
            quote: quoteHost(bip.origin, `bip: ${bip.value}`, bip.value),
          },
        ]
      : [];
  const leased = facts.on(machine.name, 'subnetEnv').flatMap(({ subnets }) => subnets);
  const tunnel = flannelDeviceOn(facts, machine.name)?.addresses ?? [];
  const hasCniBridge = facts.on(machine.name, 'link').some(({ name }) => name === 'cni0');
  const isFed = ({ name, subnet: own }: DockerBridge) =>
    name === 'docker0' &&
    network.cni === 'flannel' &&
    !hasCniBridge &&
    (leased.includes(own) ||
      (own.endsWith('/24') &&
        (tunnel.some(({ ip }) => inAny([own], ip)) ||
          inAny(
            network.pools.map(({ cidr }) => cidr),
            own,
          ))) ||
      (network.ipam === 'flannel-etcd' &&
        inAny(
          network.pools.map(({ cidr }) => cidr),
          own,
        )));
  return [...seen, ...configured].filter((bridge) => !isFed(bridge));
}
