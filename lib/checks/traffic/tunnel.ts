import type { FactIndex } from '@/lib/evidence/fact-index';
import type { Known } from '@/lib/evidence/known';
import { inAny, widen } from '@/lib/net/range';
import type { Traffic } from '@/lib/topology/firewall/firewall';
import { isVirtualDevice } from '@/lib/topology/host';
import type { Topology } from '@/lib/topology/topology';
import { unique } from '@/lib/util/collections';
import { memoise } from '@/lib/util/memoise';

/** What carries pods' packets between nodes. */
export interface Tunnel extends Traffic {
  /** Only the CNI's name is known, and this is its default. */
  assumed: boolean;
}

const IPIP: Traffic = { protocol: 'ipip' };
const udp = (port: number): Traffic => ({ protocol: 'udp', port });

const DEVICES: [RegExp, Traffic][] = [
  [/^flannel-wg/, udp(51820)],
  [/^wireguard\.cali$/, udp(51820)],
  [/^cilium_wg0$/, udp(51871)],
  [/^(?:flannel(?:-v6)?\.4096|vxlan(?:-v6)?\.calico)$/, udp(4789)],
  [/^(?:flannel(?:-v6)?\.\d+|cilium_vxlan)$/, udp(8472)],
  [/^flannel0$/, udp(8285)],
  [/^(?:cilium_geneve|genev_sys_6081)$/, udp(6081)],
  [/^vxlan-6784$/, udp(6784)],
  [/^(?:flannel\.ipip|tunl0|tun-\w+)$/, IPIP],
];

const TUNNEL_PORTS = [8472, 4789, 6081, 8285];

const DEFAULTS = new Map([
  ['flannel', udp(8472)],
  ['canal', udp(8472)],
  ['cilium', udp(8472)],
  ['antrea', udp(6081)],
  ['weave', udp(6783)],
]);

export const trafficName = ({ protocol, port }: Traffic): string =>
  port === undefined ? 'IP protocol 4' : `${protocol.toUpperCase()} ${port}`;

const USUAL_POD_RANGES = ['10.244.0.0/16', '10.42.0.0/16', '10.233.64.0/18'];
export const POD_DEVICE = /^(?:cni|cbr|flannel|cali|tunl|vxlan\.|cilium|lxc[\da-f]|weave|kube-bridge|antrea)/;

/** The cluster's own ranges. Where no evidence gives them, the usual ones and those around the CNI's routes. */
export function podRanges({ facts, network }: Topology): string[] {
  if (network.pools.length > 0) return network.pools.map(({ cidr }) => cidr);
  const routed = facts
    .all('route')
    .filter(
      ({ to, type, device = '' }) =>
        /\..*\/[23]\d$/.test(to) && (type === 'blackhole' || POD_DEVICE.test(device)),
    );
  return unique([...USUAL_POD_RANGES, ...routed.map(({ to }) => widen(to, 16))]);
}

/** Routes that hand a peer's pods to the peer's own address, with no tunnel. */
export function directRoutes(topology: Topology): Known<'route'>[] {
  const ranges = podRanges(topology);
  return topology.facts
    .all('route')
    .filter(({ to, via, device }) => via && device && !isVirtualDevice(device) && inAny(ranges, to));
}

/** The kernel makes an idle tunl0 with the module, so that device counts only once it has a route or an address. */
function fromDevices(facts: FactIndex): Traffic | undefined {
  const links = facts.all('link').filter(({ name, addresses }) => name !== 'tunl0' || addresses?.length);
  const names = [
    ...facts.all('route').map(({ device = '' }) => device),
    ...links.map(({ name }) => name),
    ...facts.all('capture').flatMap(({ device = '', flows }) => (flows.length > 0 ? device : [])),
  ];
  const name = names.find((one) => DEVICES.some(([device]) => device.test(one)));
  const port = links.find((link) => link.name === name)?.vxlan?.port;
  return port ? udp(port) : DEVICES.find(([device]) => device.test(name ?? ''))?.[1];
}

function fromCaptures(facts: FactIndex): Traffic | undefined {
  const flow = facts
    .all('capture')
    .flatMap(({ flows }) => flows)
    .find(
      ({ protocol, tunnel, port = 0 }) =>
        protocol === 'ipip' || (tunnel ?? (protocol === 'udp' && TUNNEL_PORTS.includes(port))),
    );
  if (!flow) return undefined;
  return flow.port === undefined ? IPIP : udp(flow.port);
}

/** A tunnel's packet that the kernel logged as dropped shows which tunnel is in use. */
function fromLog(facts: FactIndex): Traffic | undefined {
  const dropped = facts.all('event').filter(({ type }) => type === 'firewall-dropped-input');
  const port = TUNNEL_PORTS.find((one) => dropped.some(({ subject }) => subject === String(one)));
  if (port) return udp(port);
  return dropped.some(({ values }) => values?.protocol === '4') ? IPIP : undefined;
}

function fromSettings({ facts, network }: Topology): Traffic | undefined {
  const transport = network.dataPath?.transport ?? '';
  const port = /^UDP (\d+)/.exec(transport)?.[1];
  if (port) return udp(Number(port));
  const hasIpipPool =
    network.cni === 'calico' && facts.all('calicoPool').some((pool) => pool.ipipMode !== 'Never');
  return transport === 'IP protocol 4' || hasIpipPool ? IPIP : undefined;
}

/** Null when pods' packets are not wrapped, and undefined when that is not known. */
export const tunnelOf = memoise((topology: Topology): Tunnel | null | undefined => {
  const { facts, network, install } = topology;
  if (network.dataPath?.transport === null || network.ipam === 'cloud') return null;
  const seen = fromCaptures(facts) ?? fromDevices(facts);
  const set = fromSettings(topology);
  // A device of another kind than the settings name is a leftover.
  const known = seen && (!set || set.protocol === seen.protocol) ? seen : (set ?? fromLog(facts));
  if (known) return { ...known, assumed: false };
  if (directRoutes(topology).length > 0) return null;
  const usual = DEFAULTS.get(
    network.cni === 'unknown' && install.installer === 'rke2' ? 'canal' : network.cni,
  );
  return usual && { ...usual, assumed: true };
});

/** Under these settings, nodes of one subnet reach each other without the tunnel. */
export const tunnelsOnlyAcrossSubnets = ({ facts }: Topology): boolean =>
  facts.all('flannelConfig').some(({ directRouting }) => directRouting) ||
  facts.all('calicoPool').some(({ ipipMode, vxlanMode }) => [ipipMode, vxlanMode].includes('CrossSubnet'));
