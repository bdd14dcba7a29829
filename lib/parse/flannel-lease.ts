import { z } from 'zod';
import { canonicalText, MAX_VNI, parseFlannelJson, wholeNumber } from './flannel-json';
import type { FlannelLeaseFact } from '@/lib/evidence/facts';
import { canonicalCidr, canonicalIp } from '@/lib/net/range';

const backendData = z.object({
  vni: wholeNumber('VNI', MAX_VNI).optional(),
  vtepmac: z.mac({ error: 'VtepMAC must be a MAC address' }).optional(),
});

const lease = z
  .object(
    {
      publicip: canonicalText('PublicIP must be an address', canonicalIp).optional(),
      publicipv6: canonicalText('PublicIPv6 must be an address', canonicalIp).optional(),
      backendtype: z.string({ error: 'BackendType must be text' }).optional(),
      // The extension backend keeps a bare string here.
      backenddata: z.preprocess((data) => (typeof data === 'object' ? data : {}), backendData).optional(),
    },
    { error: 'it must be a JSON object' },
  )
  .refine((read) => read.publicip ?? read.publicipv6, 'it has no PublicIP');

/** `name` is the last part of the key: "10.5.52.0-24", or "10.5.52.0-24&fd00:0:0:34::-64". */
export function leaseSubnets(name: string): string[] {
  return name.split('&').map((part) => {
    const subnet = canonicalCidr(part.replace('-', '/'));
    if (!subnet) throw new Error("The key of flannel's lease does not name a subnet, as 10.5.52.0-24 does.");
    return subnet;
  });
}

/** Reads the value of a key under `<prefix>/subnets/`. */
export function parseFlannelLease(value: string): Omit<FlannelLeaseFact, 'store' | 'prefix' | 'subnets'> {
  const read = parseFlannelJson(value, lease, "flannel's lease");
  return {
    // An IPv6-only host writes Go's zero value.
    publicIp: read.publicip === '0.0.0.0' ? undefined : read.publicip,
    publicIpv6: read.publicipv6,
    backend: read.backendtype,
    vni: read.backenddata?.vni,
    vtepMac: read.backenddata?.vtepmac?.toLowerCase(),
  };
}
