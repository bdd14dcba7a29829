import { z } from 'zod';
import { canonicalText, MAX_VNI, parseFlannelJson, wholeNumber } from './flannel-json';
import type { FlannelConfigFact } from '@/lib/evidence/facts';
import { canonicalCidr, familyOf, type Family } from '@/lib/net/range';
import { isPresent } from '@/lib/util/collections';

const network = (field: string, family: Family, example: string) =>
  canonicalText(`${field} must be an IPv${family} range such as ${example}`, (text) =>
    familyOf(text) === family ? canonicalCidr(text) : undefined,
  );

const toggle = (field: string) => z.boolean({ error: `${field} must be true or false, without quotes` });

const backend = z.object(
  {
    type: z.string({ error: 'Backend.Type must name a backend, such as "vxlan"' }),
    vni: wholeNumber('Backend.VNI', MAX_VNI).optional(),
    port: wholeNumber('Backend.Port', 65535).optional(),
    listenport: wholeNumber('Backend.ListenPort', 65535).optional(),
    mtu: wholeNumber('Backend.MTU', 65535).optional(),
    directrouting: toggle('Backend.DirectRouting').optional(),
  },
  { error: 'Backend must be an object' },
);

const config = z
  .object(
    {
      enableipv4: toggle('EnableIPv4').default(true),
      enableipv6: toggle('EnableIPv6').default(false),
      network: network('Network', 4, '10.244.0.0/16').optional(),
      ipv6network: network('IPv6Network', 6, 'fd00:10:244::/56').optional(),
      subnetlen: wholeNumber('SubnetLen', 32).optional(),
      ipv6subnetlen: wholeNumber('IPv6SubnetLen', 128).optional(),
      backend: backend.default({ type: 'udp' }),
    },
    { error: 'it must be a JSON object' },
  )
  .refine((read) => !read.enableipv4 || read.network, 'it has no Network')
  .refine((read) => !read.enableipv6 || read.ipv6network, 'EnableIPv6 is set, but it has no IPv6Network');

/** Reads net-conf.json, or the same document from etcd's `<prefix>/config`. */
export function parseFlannelConfig(text: string): Omit<FlannelConfigFact, 'store' | 'location'> {
  const read = parseFlannelJson(text, config, "flannel's network config");
  const networks = [read.enableipv4 ? read.network : null, read.enableipv6 ? read.ipv6network : null];
  // To flanneld, a zero asks for the default.
  return {
    networks: networks.filter(isPresent),
    subnetLength: read.subnetlen || undefined,
    ipv6SubnetLength: read.ipv6subnetlen || undefined,
    backend: read.backend.type.toLowerCase(),
    vni: read.backend.vni,
    port: read.backend.port || read.backend.listenport || undefined,
    mtu: read.backend.mtu || undefined,
    directRouting: read.backend.directrouting,
  };
}
