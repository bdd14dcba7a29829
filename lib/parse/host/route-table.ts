import { canonicalCidr } from '@/lib/net/range';
import type { Format } from '@/lib/parse/format';
import { ipOf, maskLength } from './addresses';
import { hasOption, matching, operandsOf, markMatching } from './lines';

const ROW =
  /^(?<to>[\w.-]+)\s+(?<via>[\w.*-]+)\s+(?<mask>[\d.]{7,15})\s+(?<flags>[UGHRDM!]{1,6})(?:\s+[\d-]+){3}\s+(?<device>\S+)$/;
const HEADER = /^(?:Kernel IP routing table$|Destination\s+Gateway\s+Genmask\s)/;

/** `route -n` and `netstat -rn`. */
export const routeTable: Format = {
  name: 'route',
  read(section, found) {
    const rows = matching(found.unread, ROW);
    if (rows.length === 0) return;
    let hasNames = false;
    for (const { line, groups } of rows) {
      const { mask, flags = '', device = '' } = groups;
      const to = canonicalCidr(`${groups.to === 'default' ? '0.0.0.0' : groups.to}/${maskLength(mask)}`);
      const via = flags.includes('G') ? ipOf(groups.via) : undefined;
      // It shows a blackhole as a route through no interface.
      const type = flags.includes('!') ? 'unreachable' : device === '*' ? 'blackhole' : undefined;
      if (to) found.add('route', { to, via, type, device: type ? undefined : device }, line);
      else hasNames = true;
    }
    markMatching(found, HEADER);
    const command = section.command('route', 'netstat');
    const listsAll =
      command && operandsOf(command).length === 0 && (command.program === 'route' || hasOption(command, 'r'));
    if (listsAll && !hasNames) found.whole('route', '4');
  },
};
