import { boxTablesIn } from './box-table';
import { isObjectName } from './kubectl/request';
import { canonicalCidr, canonicalIp } from '@/lib/net/range';
import type { Format, Found } from '@/lib/parse/format';
import { integerOf, matching } from '@/lib/parse/host/lines';
import { groupBy } from '@/lib/util/collections';

/** A block's name is its range with dashes. An affinity's starts with its node. */
const BLOCK_NAME =
  /^(?:[\w.]+\/)?(?:(?<node>[a-z\d][a-z\d.-]{0,252})-)?(?<range>(?:\d{1,3}-){4}\d\d)(?:\s|$)/;

function tableOf(found: Found, ...headings: string[]) {
  const { rows, frame } = boxTablesIn(found.unread, (own) => headings.every((name) => own.includes(name)));
  if (frame.length > 0) found.use([...frame, ...rows.flatMap(({ lines }) => lines)]);
  return rows;
}

function readUsage(found: Found): void {
  for (const { cells, lines } of tableOf(found, 'GROUPING', 'CIDR')) {
    const cidr = canonicalCidr(cells.get('CIDR') ?? '');
    if (!cidr) continue;
    const free = integerOf(cells.get('IPS FREE')?.split(' ')[0]);
    if (cells.get('GROUPING') === 'Block')
      found.add('calicoBlock', { cidr, node: null, ownerUnknown: true }, lines);
    else found.add('statedRange', { type: 'pool', cidr, definedBy: "Calico's pool", free }, lines);
  }
}

function readBorrowed(found: Found): void {
  const rows = tableOf(found, 'BORROWING-NODE', 'BLOCK OWNER');
  for (const [cidr, loans] of groupBy(rows, ({ cells }) => canonicalCidr(cells.get('BLOCK') ?? ''))) {
    const borrowed = loans.flatMap(({ cells }) => {
      const [ip, node = ''] = [canonicalIp(cells.get('IP') ?? ''), cells.get('BORROWING-NODE')];
      return ip && isObjectName(node) ? { ip, node } : [];
    });
    const owner = loans[0].cells.get('BLOCK OWNER') ?? '';
    found.add('calicoBlock', { cidr, node: isObjectName(owner) ? owner : null, borrowed }, loans[0].lines);
  }
}

function readNames(found: Found): void {
  for (const { line, groups } of matching(found.unread, BLOCK_NAME)) {
    const cidr = canonicalCidr((groups.range ?? '').replace(/-(?=\d+$)/, '/').replaceAll('-', '.'));
    const holder = groups.node ? { node: groups.node } : { node: null, ownerUnknown: true };
    if (cidr) found.add('calicoBlock', { cidr, ...holder }, line);
  }
}

export const ipamBlocks: Format = {
  name: 'calicoctl ipam show',
  read(section, found) {
    readUsage(found);
    readBorrowed(found);
    if (/ get (?:blockaffinit|ipamblock)/i.test(section.typed ?? '')) readNames(found);
  },
};
