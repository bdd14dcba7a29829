/** How large a host's pods send. */
import type { Quote } from '@/lib/checks/finding';
import { quoteHost } from '@/lib/checks/quote';
import type { Known } from '@/lib/evidence/known';
import { isLater } from '@/lib/evidence/order';
import { linksOn, restartedBetween, routesOn } from '@/lib/topology/host-network';
import { largest, mtuOf, overheadOn, tunnelOn, type Mtu } from '@/lib/topology/links/devices';
import type { Machine } from '@/lib/topology/machines';
import type { Topology } from '@/lib/topology/topology';

export const quoteMtu = ({ of, bytes, origin }: Mtu): Quote =>
  quoteHost(origin, `${of}: mtu ${bytes}`, String(bytes));

/** Its node is not known, so it counts for the hosts of the same transcript. */
function insidePod({ facts }: Topology, { host }: Machine): Mtu[] {
  const link = facts.one('podLink');
  return link && link.origin.source === host?.source
    ? [{ of: "a pod's eth0", bytes: link.mtu, origin: link.origin }]
    : [];
}

function podLinks({ facts }: Topology, { name }: Machine): Known<'link'>[] {
  const links = linksOn(facts, name).filter(({ up }) => up !== false);
  const [subnet] = facts.on(name, 'subnetEnv').flatMap(({ subnets }) => subnets);
  const bridges = links.filter(
    (link) =>
      ['cni0', 'kube-bridge'].includes(link.name) ||
      (link.name === 'docker0' && link.addresses?.some((address) => address.subnet === subnet)),
  );
  const ports = links.filter(
    (link) =>
      /^cali[\da-f]/.test(link.name) ||
      link.master === 'cni0' ||
      bridges.some((bridge) => bridge.name === link.master),
  );
  // A bridge with no ports falls back to 1500.
  return ports.length > 0 || facts.wholeOn(name, 'link') ? ports : bridges;
}

/** Cilium leaves its devices at the underlay's MTU, and takes the overhead off in its routes. */
function ciliumMtus(topology: Topology, machine: Machine, tunnel: Known<'link'> | undefined): Mtu[] {
  const routed = routesOn(topology.facts, machine.name).flatMap(({ device, mtu, to, origin }) =>
    device === 'cilium_host' && mtu ? [{ of: `route to ${to}`, bytes: mtu, origin }] : [],
  );
  const overhead = overheadOn(topology, machine);
  const derived = [...mtuOf(tunnel), ...insidePod(topology, machine)].map((mtu) => ({
    ...mtu,
    of: `${mtu.of}, less its overhead`,
    bytes: mtu.bytes - overhead,
  }));
  return routed.length > 0 ? routed : derived;
}

function configuredMtus({ facts, network }: Topology, { name }: Machine): Mtu[] {
  const [inUse] = facts.on(name, 'cniConfig').toSorted((a, b) => (a.file ?? '').localeCompare(b.file ?? ''));
  const stated = [
    { of: inUse?.file ?? 'CNI config', fact: inUse },
    { of: 'FLANNEL_MTU', fact: network.cni === 'calico' ? undefined : facts.on(name, 'subnetEnv')[0] },
    {
      of: "Calico's setting",
      fact: ['calico', 'canal'].includes(network.cni) ? facts.one('calicoSettings') : undefined,
    },
  ];
  return stated.flatMap(({ of, fact }) => (fact?.mtu ? [{ of, bytes: fact.mtu, origin: fact.origin }] : []));
}

/** The largest MTU that the host's pods have, or are given. */
export function podMtuOn(topology: Topology, machine: Machine): Mtu | undefined {
  const tunnel = tunnelOn(topology, machine);
  const mtus =
    topology.network.cni === 'cilium'
      ? ciliumMtus(topology, machine, tunnel)
      : [
          ...podLinks(topology, machine).flatMap(mtuOf),
          ...mtuOf(tunnel),
          ...insidePod(topology, machine),
          ...configuredMtus(topology, machine),
        ];
  const last = mtus.reduce<Mtu | undefined>((a, b) => (a && !isLater(b.origin, a.origin) ? a : b), undefined);
  return last && largest(mtus.filter(({ origin }) => !restartedBetween(topology.facts, origin, last.origin)));
}
