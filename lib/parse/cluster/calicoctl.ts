import { boxTablesIn } from './box-table';
import { isObjectName } from './kubectl/request';
import { wordsOf } from './kubectl/table';
import type { CalicoPoolFact } from '@/lib/evidence/facts';
import { canonicalCidr, canonicalIp, familyOf } from '@/lib/net/range';
import type { Format, Found } from '@/lib/parse/format';
import { DEFAULT_BLOCK_SIZE } from '@/lib/parse/kubernetes/calico-ipam';
import { interfaceAddress } from '@/lib/parse/kubernetes/node-annotations';

const MODES = ['Always', 'CrossSubnet', 'Never'] as const;

/** Hands over the words of each line below a header, until `readRow` makes nothing of one. */
function rowsBelow<T>(
  header: RegExp,
  found: Found,
  readRow: (words: string[], headings: string[]) => T | undefined,
) {
  const lines = found.unread;
  const at = lines.findIndex(({ text }) => header.test(text));
  const top = lines[at];
  if (!top) return [];
  found.use(top);
  const rows = [];
  for (const line of lines.slice(at + 1).filter(({ text }) => text !== '')) {
    const fact = readRow(wordsOf(line.text), wordsOf(top.text));
    if (!fact) break;
    rows.push({ fact, line });
  }
  return rows;
}

function poolOf(words: string[], headings: string[]): CalicoPoolFact | undefined {
  const cell = (heading: string) => words[headings.indexOf(heading)];
  const [name = '', cidr] = [cell('NAME'), canonicalCidr(cell('CIDR') ?? '')];
  if (!cidr || !isObjectName(name)) return undefined;
  const [ipipMode, vxlanMode] = ['IPIPMODE', 'VXLANMODE'].map((heading) =>
    MODES.find((mode) => mode === cell(heading)),
  );
  return {
    name,
    cidr,
    blockSize: DEFAULT_BLOCK_SIZE[familyOf(cidr)],
    ipipMode: ipipMode ?? 'Never',
    vxlanMode: vxlanMode ?? 'Never',
    disabled: cell('DISABLED') === 'true',
    natOutgoing: cell('NAT') ? cell('NAT') === 'true' : undefined,
    forWorkloads: true,
    assumed: ipipMode ? ['blockSize'] : ['blockSize', 'ipipMode', 'vxlanMode'],
  };
}

export const ipPools: Format = {
  name: 'calicoctl get ippool',
  read(section, found) {
    const rows = rowsBelow(/^\s*NAME\s+CIDR(\s+(NAT|SELECTOR)\b|$)/, found, poolOf);
    for (const { fact, line } of rows) found.add('calicoPool', fact, line);
    const args = section.command('calicoctl')?.args;
    const isOfOne = rows.some(({ fact }) => args?.includes(fact.name));
    if (rows.length > (args ? 0 : 1) && !isOfOne) found.whole('calicoPool');
  },
};

function nodeOf([name = '', ...rest]: string[]) {
  const addresses = rest.flatMap((word) => interfaceAddress.safeParse(word).data ?? []);
  return isObjectName(name) && addresses.length > 0
    ? { name, calico: { addresses, tunnelIps: [] } }
    : undefined;
}

export const calicoNodes: Format = {
  name: 'calicoctl get nodes',
  read(section, found) {
    const isAsked = section.command('calicoctl')?.args.some((word) => /^nodes?$/i.test(word));
    const plainOf = ([name = '', more]: string[]) => (isObjectName(name) && !more ? { name } : undefined);
    const rows = [
      ...rowsBelow(/^\s*NAME\s+ASN\s+IPV4\b/, found, nodeOf),
      ...(isAsked ? rowsBelow(/^\s*NAME$/, found, plainOf) : []),
    ];
    for (const { fact, line } of rows) found.add('node', fact, line);
  },
};

const STATUS_LINE = /^\s*(Calico process is running|IPv[46] BGP status|No IPv[46] peers found)/;

export const bgpStatus: Format = {
  name: 'calicoctl node status',
  read(_, found) {
    const lines = found.unread;
    const { rows, frame, damaged } = boxTablesIn(lines, ([first]) => first === 'PEER ADDRESS');
    if (frame.length === 0) return;
    found.use([...frame, ...lines.filter(({ text }) => STATUS_LINE.test(text))]);
    for (const line of damaged) found.problem("a peer's row is cut short", line);
    for (const { cells, lines: at } of rows) {
      const address = canonicalIp(cells.get('PEER ADDRESS') ?? '');
      const state = (cells.get('INFO') || cells.get('STATE') || '').slice(0, 200);
      if (address) found.add('bgpPeer', { address, established: state.startsWith('Established'), state }, at);
    }
    if (damaged.length === 0) found.whole('bgpPeer');
  },
};

export const ipamBlocks: Format = {
  name: 'calicoctl ipam show',
  read(_, found) {
    const { rows, frame } = boxTablesIn(
      found.unread,
      ([first, second]) => first === 'GROUPING' && second === 'CIDR',
    );
    if (frame.length === 0) return;
    found.use([...frame, ...rows.flatMap(({ lines }) => lines)]);
    for (const { cells, lines } of rows) {
      const cidr = cells.get('GROUPING') === 'Block' ? canonicalCidr(cells.get('CIDR') ?? '') : undefined;
      if (cidr) found.add('calicoBlock', { cidr, node: null, ownerUnknown: true }, lines);
    }
  },
};
