import { boxTablesIn } from './box-table';
import { isObjectName } from './kubectl/request';
import { wordsOf } from './kubectl/table';
import type { CalicoPoolFact } from '@/lib/evidence/facts';
import { UNNAMED_HOST } from '@/lib/evidence/facts/host';
import { canonicalCidr, canonicalIp, familyOf } from '@/lib/net/range';
import type { Format, Found } from '@/lib/parse/format';
import { markMatching, matching } from '@/lib/parse/host/lines';
import { DEFAULT_BLOCK_SIZE } from '@/lib/parse/kubernetes/calico-ipam';
import { interfaceAddress } from '@/lib/parse/kubernetes/node-annotations';
import { speakerOf } from '@/lib/parse/logs/speaker';
import type { Section } from '@/lib/parse/transcript/section';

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

/** Calico names each of BIRD's sessions after its peer. */
const BIRD_SESSION =
  /^(?<type>Mesh|Node|Global)_(?<peer>[\da-f_]{3,45}?)(?:_port_\d{1,5})?\s+BGP\s+\S+\s+(?<state>\w+)\s+[\d:.-]+(?: [\d:.]{5,12})?(?:\s+(?<info>.{1,200}))?$/;
const BIRD_FRAME =
  /^(?:BIRD v?\d.{0,60} ready\.|[Nn]ame\s+[Pp]roto\s+[Tt]able\s|\w+\s+(?:Static|Kernel|Device|Direct)\s+\S+\s+up\s)/;

/** BIRD runs in calico-node, on its node's network: a pod's name says whose sessions these are. */
const hostOf = (section: Section) =>
  section.contained ? (speakerOf(section).host ?? UNNAMED_HOST) : section.host;

function readBirdSessions(section: Section, found: Found): void {
  const sessions = matching(found.unread, BIRD_SESSION);
  if (sessions.length === 0) return;
  markMatching(found, BIRD_FRAME);
  for (const { line, groups } of sessions) {
    const { peer = '', info = groups.state ?? '' } = groups;
    const address = canonicalIp(peer.replaceAll('_', '.')) ?? canonicalIp(peer.replaceAll('_', ':'));
    const state = info.replace(/\s+/g, ' ');
    const fact = address && {
      address,
      established: state.startsWith('Established'),
      state,
      mesh: groups.type === 'Mesh',
    };
    if (fact) found.add('bgpPeer', fact, line, hostOf(section));
  }
}

const PEER_OBJECT = /^(?:kind: BGPPeer$|nodeToNodeMeshEnabled: false$|NAME\s+PEERIP\s)/;

function readFabricPeers(found: Found): void {
  const lines = found.unread;
  for (const { line } of matching(lines, PEER_OBJECT).slice(0, 1)) {
    const isEmptyTable = line.text.includes('PEERIP') && !lines[lines.indexOf(line) + 1]?.text;
    if (!isEmptyTable) found.add('calicoSettings', { peersWithFabric: true }, line);
  }
}

export const bgpStatus: Format = {
  name: 'calicoctl node status',
  read(section, found) {
    readBirdSessions(section, found);
    readFabricPeers(found);
    const lines = found.unread;
    const { rows, frame, damaged } = boxTablesIn(lines, ([first]) => first === 'PEER ADDRESS');
    if (frame.length === 0) return;
    found.use([...frame, ...lines.filter(({ text }) => STATUS_LINE.test(text))]);
    for (const line of damaged) found.problem("a peer's row is cut short", line);
    for (const { cells, lines: at } of rows) {
      const address = canonicalIp(cells.get('PEER ADDRESS') ?? '');
      const state = (cells.get('INFO') || cells.get('STATE') || '').slice(0, 200);
      const mesh = cells.get('PEER TYPE')?.includes('mesh');
      if (address)
        found.add(
          'bgpPeer',
          { address, established: state.startsWith('Established'), state, mesh },
          at,
          hostOf(section),
        );
    }
    if (damaged.length === 0) found.whole('bgpPeer');
  },
};
