import { MEMBER_ID } from './endpoints';
import type { EtcdMemberFact } from '@/lib/evidence/facts';
import { boxTablesIn, inAscii } from '@/lib/parse/cluster/box-table';
import type { Format } from '@/lib/parse/format';

const ROW_START = /^[\da-f]{10,16}(?:(?:\[unstarted\])?: (?:name|peerURLs)=|, (?:un)?started\b)/;
/** A row of the table that has lost its heading to a filter. */
const BOXED_ROW = /^\|\s*[\da-f]{10,16}\s*\|\s*(?:un)?started\s*\|/;

const urlsIn = (list = '') => list.split(/[, ]+/).filter((url) => URL.canParse(url) && url.includes('://'));
const truthOf = (word = '') => (/^(true|false)$/.test(word) ? word === 'true' : undefined);

function fromV2(text: string): EtcdMemberFact {
  const field = (name: string) => new RegExp(` ${name}=(\\S*)`).exec(text)?.[1];
  return {
    id: text.slice(0, text.search(/[[:]/)),
    name: field('name') ?? '',
    peerUrls: urlsIn(field('peerURLs')),
    clientUrls: urlsIn(field('clientURLs')),
    leader: truthOf(field('isLeader')),
  };
}

const fromCells = ([id = '', , name = '', peers, clients, learner]: string[]): EtcdMemberFact => ({
  id,
  name,
  peerUrls: urlsIn(peers),
  clientUrls: urlsIn(clients),
  learner: truthOf(learner),
});

function memberIn(text: string): EtcdMemberFact | undefined {
  const trimmed = (cells: string[]) => cells.map((cell) => cell.trim());
  if (BOXED_ROW.test(text)) return fromCells(trimmed(text.split('|').slice(1)));
  if (!ROW_START.test(text)) return undefined;
  return text.includes('=') ? fromV2(text) : fromCells(trimmed(text.split(/,(?= |$)/)));
}

export const memberList: Format = {
  name: 'etcdctl member list',
  read(section, found) {
    const lines = found.unread;
    const rows = lines.flatMap((line) => {
      const member = memberIn(inAscii(line).text.trim());
      return member && MEMBER_ID.test(member.id) ? { member, line } : [];
    });
    if (rows.length === 0) return;
    found.use(boxTablesIn(lines, (headings) => headings.includes('PEER ADDRS')).frame);
    const damaged = rows.filter(({ member }) => member.peerUrls.length === 0);
    for (const { line } of damaged) found.problem("a member's row is cut short", line);
    for (const { member, line } of rows)
      if (member.peerUrls.length > 0) found.add('etcdMember', member, line);
    if (damaged.length === 0 && (section.command('etcdctl') || rows.length > 1)) found.whole('etcdMember');
  },
};
