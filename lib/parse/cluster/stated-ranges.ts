import { itemsIn } from './kubectl/node-draft';
import { isObjectName } from './kubectl/request';
import type { StatedRangeFact } from '@/lib/evidence/facts';
import { canonicalCidr, canonicalIp } from '@/lib/net/range';
import type { Format, Found } from '@/lib/parse/format';
import { matching } from '@/lib/parse/host/lines';
import type { Line, Section } from '@/lib/parse/transcript/section';

const LONGEST_ROW = 2000;

type Type = StatedRangeFact['type'];

/** Keys that mean one thing wherever they stand. */
const KEYS = new Map<string, Type>([
  ['podSubnet', 'cluster'],
  ['kube_pods_subnet', 'cluster'],
  ['clusterCIDR', 'cluster'],
  ['serviceSubnet', 'services'],
  ['kube_service_addresses', 'services'],
  ['service-cluster-ip-range', 'services'],
  ['cluster-pool-ipv4-cidr', 'pool'],
  ['CALICO_IPV4POOL_CIDR', 'pool'],
  ['calico_pool_cidr', 'pool'],
  ['cilium_pool_cidr', 'pool'],
  ['IPALLOC_RANGE', 'pool'],
]);
const SETTING = /^(?:- )?"?(?:--)?(?<key>[\w-]{4,30})"?(?:=|:?\s+)["']?(?<value>[\da-f][\da-f.:/, ]{4,200})/;
const VARIABLE_NAME = /^\s*(?:- )?"?name"?: "?(\w+)/;
const CALICO_POOLS = /ippool|installation|custom-resources/i;
/** Only the two Services that every cluster has: the others' names are the user's own. */
const SERVICE_ROW =
  /^(?:\S+\s+)?(?:s\w+\/)?(?<name>kubernetes|kube-dns|coredns)\s+ClusterIP\s+(?<ip>[\da-f.:]{3,45})\s/;

/** A variable's name stands on the line above its value. */
const keyOf = (key: string, above: Line | undefined) =>
  key === 'value' ? (VARIABLE_NAME.exec(above?.text ?? '')?.[1] ?? key) : key;

function readSettings({ typed = '', lines, firstLine }: Section, found: Found): void {
  for (const { line, groups } of matching(found.unread, SETTING)) {
    const key = keyOf(groups.key ?? '', lines[line.number - firstLine - 1]);
    const isPool = /^cidr$/i.test(key) && CALICO_POOLS.test(typed);
    const type = isPool ? 'pool' : KEYS.get(key);
    const cidrs = (groups.value ?? '').split(/[, ]/).flatMap((word) => canonicalCidr(word) ?? []);
    for (const cidr of cidrs)
      if (type) found.add('statedRange', { type, cidr, definedBy: isPool ? "Calico's pool" : key }, line);
  }
}

/** The ranges in whatever columns were chosen of Calico's pools or of CiliumNodes. */
function readColumns({ typed = '' }: Section, found: Found): void {
  const kind = / get (ippool|ciliumnode|cn )/i.exec(typed)?.[1]?.toLowerCase();
  if (!kind || !/jsonpath|custom-columns|\| ?jq /.test(typed) || !/\.(cidr|podCIDRs)/.test(typed)) return;
  for (const line of found.unread) {
    const words = itemsIn(line.text.trim().slice(0, LONGEST_ROW));
    const [name = ''] = words;
    const cidrs = words.flatMap((word) => canonicalCidr(word) ?? []);
    if (kind === 'ippool')
      for (const cidr of cidrs)
        found.add('statedRange', { type: 'pool', cidr, definedBy: "Calico's pool" }, line);
    else if (cidrs.length > 0 && isObjectName(name))
      found.add('ciliumNode', { name, addresses: [], podCidrs: cidrs }, line);
  }
}

/** Ranges that were grepped from their object, or that stand in an installer's own file. */
export const statedRanges: Format = {
  name: 'address ranges',
  read(section, found) {
    readSettings(section, found);
    readColumns(section, found);
    for (const { line, groups } of matching(found.unread, SERVICE_ROW)) {
      const cidr = canonicalIp(groups.ip ?? '');
      const definedBy = `Service ${groups.name}`;
      if (cidr) found.add('statedRange', { type: 'service-address', cidr, definedBy }, line);
    }
  },
};
