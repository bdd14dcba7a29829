import type { LinkFact } from '@/lib/evidence/facts';
import { KERNEL_VXLAN_PORT } from '@/lib/topology/cni/flannel-hosts';

export interface TunnelKind {
  pattern: RegExp;
  cnis: string[];
  /** Bytes that it adds to each packet over IPv4. */
  overhead: number;
  /** For VXLAN: the UDP port, unless the device says otherwise. */
  port?: number;
}

const FLANNEL = ['flannel', 'canal'];

const KINDS: TunnelKind[] = [
  { pattern: /^flannel(-v6)?\.\d+$/, cnis: FLANNEL, overhead: 50, port: KERNEL_VXLAN_PORT },
  { pattern: /^flannel0$/, cnis: FLANNEL, overhead: 28 },
  { pattern: /^flannel-wg$/, cnis: FLANNEL, overhead: 60 },
  { pattern: /^flannel\.ipip$/, cnis: FLANNEL, overhead: 20 },
  { pattern: /^vxlan(-v6)?\.calico$/, cnis: ['calico'], overhead: 50, port: 4789 },
  { pattern: /^wireguard\.cali$/, cnis: ['calico'], overhead: 60 },
  { pattern: /^tunl0$/, cnis: ['calico'], overhead: 20 },
  { pattern: /^cilium_vxlan$/, cnis: ['cilium'], overhead: 50, port: KERNEL_VXLAN_PORT },
  { pattern: /^cilium_geneve$/, cnis: ['cilium'], overhead: 50 },
  { pattern: /^weave$/, cnis: ['weave'], overhead: 50 },
];

/** What a device's name says of it, when a CNI made it to carry traffic between nodes. */
export const tunnelKindOf = (device: string): TunnelKind | undefined =>
  KINDS.find(({ pattern }) => pattern.test(device));

/** Undefined for a device that is not VXLAN. */
export const vxlanPortOf = ({ name, vxlan }: LinkFact): number | undefined =>
  vxlan ? vxlan.port || KERNEL_VXLAN_PORT : tunnelKindOf(name)?.port;
