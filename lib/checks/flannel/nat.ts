import { likelySubnet, ofFamily, widen } from '@/lib/net/range';
import { hostOf, isPrivate, isPublic } from '@/lib/net/scope';
import type { Topology } from '@/lib/topology/topology';
import { unique } from '@/lib/util/collections';
import type { End } from './ends';

export const externalIpOf = ({ machine }: End): string | undefined =>
  ofFamily(machine.node?.externalIps ?? [], 4).find(isPublic);

/** The nodes were told to find the API at one of their own public addresses. */
function joinsOverPublicAddress({ facts }: Topology, ends: End[]): boolean {
  const endpoints = [
    facts.one('kubeadmConfig')?.controlPlaneEndpoint,
    ...facts.all('node').map(({ rancher }) => rancher?.flags.server),
    ...facts.all('apiServer').map(({ ip }) => ip),
  ];
  const external = new Set(ends.flatMap((end) => externalIpOf(end) ?? []));
  return endpoints.some((endpoint) => endpoint && external.has(hostOf(endpoint) ?? ''));
}

/** The ends that advertise a private address which some peer has no way to, and such a peer. */
export function behindNat(topology: Topology, all: End[]): { ends: End[]; peer: End } | undefined {
  const ipv4 = all.filter(({ annotations }) => annotations.publicIp);
  // With a public address on its own NIC, a node is behind no NAT: flannel chose the wrong interface.
  const hidden = ipv4.filter(
    ({ ip, machine }) => isPrivate(ip) && !ofFamily(machine.node?.internalIps ?? [], 4).some(isPublic),
  );
  const [first] = hidden;
  if (!first) return undefined;
  const subnets = new Set(hidden.map(({ ip }) => likelySubnet(ip)));
  const isOutsider = ({ ip, machine, annotations }: End) => {
    const own = ofFamily(machine.addresses, 4).filter(isPrivate);
    return (
      isPublic(ip) &&
      (own.length === 0 || (!!annotations.chosenIp && !own.some((other) => subnets.has(likelySubnet(other)))))
    );
  };
  const outsider = ipv4.find(isOutsider);
  if (outsider) return { ends: hidden, peer: outsider };
  if (!hidden.every(externalIpOf)) return undefined;
  // One routed network rarely spans 10/8, 172.16/12 and 192.168/16, but often several /16s.
  const bits = joinsOverPublicAddress(topology, ipv4) ? 16 : 8;
  if (unique(hidden.map(({ ip }) => widen(ip, bits))).length < 2) return undefined;
  const peer = hidden.find(({ ip }) => widen(ip, bits) !== widen(first.ip, bits));
  return peer && { ends: hidden, peer };
}
