import { canonicalCidr } from '@/lib/net/range';
import type { Format, Found } from '@/lib/parse/format';
import { matching } from '@/lib/parse/host/lines';
import type { Section } from '@/lib/parse/transcript/section';

const NETWORK = /"(?:IPv6)?Network": ?"(?<cidr>[\da-f.:/]{4,50})"/;
const BACKEND = /"Type": ?"(?<backend>vxlan|host-gw|udp|wireguard|ipip|ipsec)"/;
const VETH_MTU = /^"?veth_mtu"?: "?(?<mtu>[1-9]\d{2,4})\b/;

function readNetConf(section: Section, found: Found): void {
  const ranges = matching(found.unread, NETWORK);
  const networks = ranges.flatMap(({ groups }) => canonicalCidr(groups.cidr ?? '') ?? []);
  if (networks.length === 0 && !/flannel|canal|net-conf/.test(section.typed ?? '')) return;
  const [type] = matching(found.unread, BACKEND);
  const lines = [...ranges, ...(type ? [type] : [])].map(({ line }) => line);
  if (networks.length === 0 && !type) return;
  // An excerpt may leave the backend out, which then is unknown and not flanneld's default.
  const backend = type?.groups.backend ?? '';
  found.add('flannelConfig', { store: 'configmap', location: 'net-conf.json', networks, backend }, lines);
}

/** What grep or a jsonpath leaves of flannel's and Calico's ConfigMaps. */
export const networkExcerpts: Format = {
  name: "part of the CNI's config",
  read(section, found) {
    if (section.command('etcdctl', 'curl')) return;
    readNetConf(section, found);
    for (const { line, groups } of matching(found.unread, VETH_MTU))
      found.add('calicoSettings', { mtu: Number(groups.mtu) }, line);
  },
};
