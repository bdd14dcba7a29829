import { z } from 'zod';
import type { KindReader } from './api-object';
import { interfaceAddress } from './node-annotations';
import { ip, listOf, mac, maybe, text } from './values';
import { isPresent } from '@/lib/util/collections';

const spec = z.object({
  bgp: maybe(
    z.object({
      ipv4Address: maybe(interfaceAddress),
      ipv6Address: maybe(interfaceAddress),
      ipv4IPIPTunnelAddr: maybe(ip),
    }),
  ),
  ipv4VXLANTunnelAddr: maybe(ip),
  vxlanTunnelMACAddr: maybe(mac),
  orchRefs: listOf(z.object({ nodeName: maybe(text), orchestrator: text })),
});

/** calicoctl's Node holds what a Kubernetes Node has in Calico's annotations. */
export const calicoNodeReader: KindReader = {
  lists: [],
  read(object) {
    const read = object.field('spec', spec);
    if (!read) return null;
    const name = read.orchRefs.find(({ orchestrator }) => orchestrator === 'k8s')?.nodeName ?? object.name;
    const calico = {
      addresses: [read.bgp?.ipv4Address, read.bgp?.ipv6Address].filter(isPresent),
      tunnelIps: [read.bgp?.ipv4IPIPTunnelAddr, read.ipv4VXLANTunnelAddr].filter(isPresent),
      vtepMac: read.vxlanTunnelMACAddr,
    };
    return name.startsWith('-') ? null : { node: [{ name, calico }] };
  },
};
