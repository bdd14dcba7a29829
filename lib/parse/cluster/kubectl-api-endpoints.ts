import { canonicalIp } from '@/lib/net/range';
import type { Format } from '@/lib/parse/format';
import { hasLine, markMatching, matching } from '@/lib/parse/host/lines';

const ADDRESSES = String.raw`(?<addresses>[\da-f.:,[\]]{7,400})`;
const ENDPOINTS_ROW = new RegExp(
  String.raw`^(?:default\s+)?(?:(?:ep|endpoints)/)?kubernetes\s+${ADDRESSES}(?: \+ \d+ more\.{3})?\s+\d\w*$`,
);
const SLICE_ROW = new RegExp(
  String.raw`^(?:default\s+)?kubernetes\s+IPv[46]\s+(?<port>\d+)\s+${ADDRESSES}\s`,
);
const DESCRIBED = new RegExp(String.raw`^(?:Endpoints|Addresses):\s+${ADDRESSES}$`);
const HEADER = /^(?:NAMESPACE\s+)?NAME\s+(?:ENDPOINTS|ADDRESSTYPE)\s/;

/** The addresses behind the `kubernetes` Service, as kubectl's tables and descriptions print them. */
export const apiEndpoints: Format = {
  name: 'kubectl get endpoints',
  read(section, found) {
    const isDescribed =
      matching(section.lines, /^Name:\s/).length <= 1 &&
      (hasLine(section.lines, /^Name:\s+kubernetes$/) ||
        /describe \S+[ /]kubernetes(?:\s|$)/.test(section.typed ?? ''));
    const shapes = [ENDPOINTS_ROW, SLICE_ROW, ...(isDescribed ? [DESCRIBED] : [])];
    const rows = shapes.flatMap((shape) => matching(section.lines, shape));
    for (const { line, groups } of rows) {
      for (const address of groups.addresses?.split(',') ?? []) {
        const [, host = address, port = groups.port] =
          /^\[?([\d.]+|[\da-f:]+(?=\]))\]?:(\d+)$/.exec(address) ?? [];
        const ip = canonicalIp(host);
        if (ip) found.add('apiServer', { ip, port: port ? Number(port) : undefined }, line);
      }
    }
    if (rows.length > 0) markMatching(found, HEADER);
  },
};
