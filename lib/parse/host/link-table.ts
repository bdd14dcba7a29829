import type { Format } from '@/lib/parse/format';
import { hasLine, markMatching, matching } from './lines';

const HEADER = /^(?:Kernel Interface table$|Iface\s+MTU\s)/;
const ROW = /^(?<name>[\w.-]{1,32})\s+(?<mtu>\d{2,5})(?:\s+\d{1,20}){8,9}\s+(?<flags>[A-Za-z]{1,8})$/;

/** `netstat -i` and `ifconfig -s`. */
export const linkTable: Format = {
  name: 'netstat -i',
  read(section, found) {
    if (!section.command('netstat', 'ifconfig') && !hasLine(found.unread, HEADER)) return;
    for (const { line, groups } of matching(found.unread, ROW)) {
      const { name = '', mtu, flags = '' } = groups;
      found.add('link', { name, mtu: Number(mtu), up: flags.includes('R') && flags.includes('U') }, line);
    }
    markMatching(found, HEADER);
  },
};
