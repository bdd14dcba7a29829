import type { HostFacts } from '@/lib/evidence/host-facts';
import { isServer } from '@/lib/topology/rancher';
import { quoteEvent, quoteHost, type Quote } from '@/lib/topology/quote';
import { isSince } from '@/lib/evidence/order';
import { canonicalIp, contains, familyOf, likelySubnet } from '@/lib/net/range';
import { hostOf, isLoopback, isPublic } from '@/lib/net/scope';
import { ownAddresses, physicalLinks, runs, settingOn, type Seen } from '@/lib/topology/host';
import { serversKeepEtcd } from '@/lib/topology/install';
import type { Machine } from '@/lib/topology/machines';
import { isReadySince, standing } from '@/lib/topology/standing';
import type { ClusterView } from '@/lib/topology/cluster-view';

export interface LostAddress {
  quotes: Quote[];
  likely?: boolean;
  /** Absent when the message names none, and no setting is shown. */
  old?: string;
  /** It runs etcd or the API server. */
  isServer: boolean;
}

interface Configured {
  ip: string;
  /** The program cannot work without it. One that is only advertised may be a virtual or a NAT address. */
  isBound: boolean;
  isServer: boolean;
  quote: Quote;
}

const FLAGS = [
  { area: 'etcd', name: 'listen-peer-urls', isBound: true },
  { area: 'etcd', name: 'listen-client-urls', isBound: true },
  { area: 'kube-apiserver', name: 'bind-address', isBound: true },
  { area: 'kubelet', name: 'node-ip', isBound: true },
  { area: 'k3s', name: 'node-ip', isBound: true },
  { area: 'rke2', name: 'node-ip', isBound: true },
  { area: 'etcd', name: 'initial-advertise-peer-urls', isBound: false },
  { area: 'etcd', name: 'advertise-client-urls', isBound: false },
  { area: 'kube-apiserver', name: 'advertise-address', isBound: false },
] as const;

const addressesIn = (value: string): string[] =>
  value
    .split(',')
    .flatMap((item) => canonicalIp(item) ?? canonicalIp(hostOf(item) ?? '') ?? [])
    .filter((ip) => !isLoopback(ip) && ip !== '0.0.0.0' && ip !== '::');

/** On a k3s or RKE2 server, node-ip is also the address of the API server and of etcd. */
const isRancherServer = (machine: Machine, { install }: ClusterView) =>
  serversKeepEtcd(install) && isServer(machine);

function configuredOn(machine: Machine, cluster: ClusterView): Configured[] {
  const { roles } = machine;
  const programs = roles.has('control-plane') || roles.has('etcd') ? machine.programs : [];
  return FLAGS.flatMap(({ area, name, isBound }) => {
    const program = programs.find((shown) => shown.program === area);
    const flag = program?.flags?.[name];
    const given =
      settingOn(machine.facts, area, name) ?? (flag ? { value: flag, origin: program.origin } : undefined);
    if (!given) return [];
    return addressesIn(given.value).map((ip) => ({
      ip,
      isBound,
      isServer: name !== 'node-ip' || isRancherServer(machine, cluster),
      quote: quoteHost(given.origin, `${area} --${name}=${given.value}`, ip),
    }));
  });
}

/** Whether the host has this address. A filtered listing proves the lack only by another address of that subnet. */
function holds(facts: HostFacts, ip: string): (Seen & { isNear: boolean }) | undefined {
  const [stated] = facts.on('host');
  const links = facts.on('link');
  const held = [
    ...links.flatMap(({ addresses = [], origin }) => addresses.map((address) => ({ ...address, origin }))),
    ...(stated?.addresses?.map((own) => ({ ip: own, subnet: likelySubnet(own), origin: stated.origin })) ??
      []),
  ].filter((address) => !isLoopback(address.ip) && familyOf(address.ip) === familyOf(ip));
  const same = held.find((address) => address.ip === ip);
  const near = same ?? held.find(({ subnet }) => contains(subnet, ip));
  // A listing that starts with loopback was not asked about one device.
  const isWhole =
    stated?.addresses ?? (links.some(({ name }) => name === 'lo') && physicalLinks(facts).length > 0);
  const shown = near ?? (isWhole ? held[0] : undefined);
  return shown && { is: same !== undefined, origin: shown.origin, isNear: near !== undefined };
}

/** A public address that a host without one was told to use was most likely never on it. */
const mayBeNat = (ip: string, { facts }: Machine) => isPublic(ip) && !ownAddresses(facts).some(isPublic);

function fromSettings(machine: Machine, cluster: ClusterView): LostAddress | undefined {
  const configured = configuredOn(machine, cluster);
  const endpoint = hostOf(cluster.facts.one('kubeadmConfig')?.controlPlaneEndpoint ?? '');
  const mayBeVirtual = (ip: string) =>
    ip === endpoint ||
    runs(machine.facts, 'keepalived')?.is ||
    configured.some((other) => other.isServer && holds(machine.facts, other.ip)?.is);
  const isDialledInVain = (ip: string) =>
    cluster.facts.all('apiContact').some(({ server, failure }) => failure && hostOf(server) === ip);
  for (const { ip, isBound, isServer, quote } of configured) {
    const held = holds(machine.facts, ip);
    if (!held || held.is || mayBeNat(ip, machine)) continue;
    const isExcused = () =>
      !(held.isNear || isDialledInVain(ip)) || mayBeVirtual(ip) || isReadySince(machine, held.origin);
    if (!isBound && isExcused()) continue;
    const quotes = [quote, quoteHost(held.origin, `No interface has ${ip}.`)];
    return { old: ip, isServer, likely: !isBound, quotes };
  }
  return undefined;
}

function fromLog(machine: Machine, cluster: ClusterView): LostAddress | undefined {
  const event = standing(
    machine.facts,
    ['own-address-missing', 'rancher-peer-url-changed'],
    ['rancher-up', 'kubeadm-initialised'],
  );
  if (!event) return undefined;
  const configured = configuredOn(machine, cluster);
  const named = event.values?.before ?? event.subject;
  // Settings tell which address is meant, and are judged by themselves.
  if (!named)
    return fromSettings(machine, cluster) || isReadySince(machine, event.origin)
      ? undefined
      : { isServer: isRancherServer(machine, cluster), quotes: [quoteEvent(event)] };
  const old = canonicalIp(named);
  if (!old || isLoopback(old) || old === event.values?.now) return undefined;
  const held = holds(machine.facts, old);
  const wasRewritten =
    configured.length > 0 &&
    configured.every(({ ip, quote }) => ip !== old && isSince(quote.origin, event.origin));
  const isBack = held?.is && !event.values?.now;
  if (isBack || wasRewritten || mayBeNat(old, machine)) return undefined;
  const isOwnServer = event.values?.kubelet === undefined || isRancherServer(machine, cluster);
  return { old, isServer: isOwnServer, quotes: [quoteEvent(event)] };
}

export function lostAddressOn(machine: Machine, cluster: ClusterView): LostAddress | undefined {
  if (!machine.host) return undefined;
  const [logged, set] = [fromLog(machine, cluster), fromSettings(machine, cluster)];
  return logged ? { ...logged, quotes: [...logged.quotes, ...(set?.quotes ?? [])] } : set;
}
