import { contains, parseRange, overlaps } from '@/lib/net/range';
import type { ReportNode } from '@/lib/report/report';
import { isPresent } from '@/lib/util/collections';

export interface Match {
  /** Lower is closer. */
  rank: number;
  /** What matched, when it was not the name. */
  reason: string | null;
}

const ownAddresses = ({ addresses, overlay }: ReportNode): string[] =>
  [...addresses, overlay?.endpoint].filter(isPresent);

/** An address as logs print it: perhaps in brackets, perhaps with a port. */
const withoutPort = (text: string): string =>
  text.replace(/^\[(.+)\](:\d+)?$/, '$1').replace(/^([\d.]+):\d+$/, '$1');

/** Finds machines by name, by any of their addresses, or by an address inside one of their pod ranges. */
export function nodeMatcher(query: string): (node: ReportNode) => Match | null {
  const text = query.trim().toLowerCase();
  const range = parseRange(withoutPort(text));
  return (node) => {
    const name = node.name.toLowerCase();
    if (name === text) return { rank: 0, reason: null };

    const address = range && ownAddresses(node).find((ip) => contains(range, ip));
    if (address) return { rank: 1, reason: `has the address ${address}` };
    const block = range && node.podCidrs.find((cidr) => overlaps(cidr, range));
    if (block) return { rank: 1, reason: `holds the pod range ${block}` };

    if (name.includes(text)) return { rank: 2, reason: null };
    const values = [...ownAddresses(node), ...node.podCidrs, node.overlay?.vtepMac, node.zone];
    const value = values.find((candidate) => candidate?.toLowerCase().includes(text));
    return value ? { rank: 3, reason: value } : null;
  };
}
