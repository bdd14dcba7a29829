/** Which other finding explains a link's failed pings. */
import type { Finding } from '@/lib/checks/finding';
import { LinkEffects } from '@/lib/checks/link-effects';
import type { Topology } from '@/lib/topology/topology';
import { isFreeOf, probedLinks, type ProbedLink } from './failed-links';

/** These can stop even pings between the hosts' own addresses. */
const OF_HOSTS = [
  'node-ip-changed',
  'duplicate-internal-ip',
  'pod-cidr-overlaps-host-network',
  'docker-bridge-overlaps-network',
  'no-default-route',
  'kubelet-not-running',
  'overlay-port-blocked',
  'ipip-blocked',
];

const OF_TUNNELS = [
  'vxlan-module-missing',
  'vxlan-port-in-use',
  'duplicate-node-pod-cidr',
  'vtep-mac-duplicate',
  'flannel-backend-mixed',
  'flannel-wrong-interface',
  'flannel-endpoint-behind-nat',
  'calico-wrong-autodetected-ip',
  'direct-routing-across-subnets',
  'vtep-mac-stale',
  'flannel-device-or-routes-lost',
  'flannel-lease-missing',
  'flannel-network-mismatch',
  'flannel-subnet-env-stale',
  'flannel-subnet-env-copied',
  'flannel-subnet-env-missing',
  'control-plane-outside-overlay',
  'cni0-stale-address',
  'bgp-port-blocked',
  'calico-bgp-peer-down',
  'underlay-drops-unencapsulated-pod-traffic',
  'networkmanager-manages-cni-devices',
  'nm-cloud-setup-policy-route',
  'cni-agent-not-running',
];

const OF_SIZE = 'mtu-too-large';

/** Faults in forwarding are not here: a ping to a host's own overlay address passes in spite of them. */
export const LINK_CAUSES = [...OF_TUNNELS, ...OF_HOSTS, OF_SIZE];

function canCause({ check }: Finding, { trouble, probes }: ProbedLink): boolean {
  if (trouble !== 'down') return trouble === 'full-size-lost' && check === OF_SIZE;
  const isUnderlayDown = probes.every(({ outcome }) => outcome === 'underlay-down');
  return isUnderlayDown ? OF_HOSTS.includes(check) : check !== OF_SIZE;
}

/** A finding that names its links explains only those. Any other must be on an end none of whose links work. */
export function causeFinder(
  topology: Topology,
  causes: Finding[],
): (link: ProbedLink) => Finding | undefined {
  const effects = new LinkEffects(causes);
  const working = probedLinks(topology).filter((link) => isFreeOf(link, 'down'));
  const partlyWell = new Set(working.flatMap(({ ends }) => ends));
  const unspecific = causes
    .filter(({ links }) => links.length === 0)
    .map((finding) => ({ finding, nodes: new Set(finding.nodes) }));

  return (link) => {
    const [a, b] = link.ends;
    const named = effects
      .between({ name: a.name, isAttached: true }, { name: b.name, isAttached: true })
      .filter(({ finding }) => canCause(finding, link));
    const cutOff = link.ends.filter((end) => !partlyWell.has(end));
    const bears = (nodes: Set<string>) =>
      nodes.size === 0 ? cutOff.length > 0 : cutOff.some(({ name }) => nodes.has(name));
    const cause =
      named.find(({ state }) => state === 'broken') ??
      named[0] ??
      unspecific.find(({ finding, nodes }) => canCause(finding, link) && bears(nodes));
    return cause?.finding;
  };
}
