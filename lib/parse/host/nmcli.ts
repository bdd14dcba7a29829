import type { Format } from '@/lib/parse/format';
import { markMatching, matching } from './lines';

const DEVICE = String.raw`(?<name>[\w.-]{1,32})`;
const TYPE =
  '(?:ethernet|vxlan|bridge|iptunnel|tun|veth|dummy|loopback|bond|vlan|wifi|wireguard|geneve|generic)';
const STATE = String.raw`(?<state>unmanaged|unavailable|disconnected|deactivating|connecting|connected(?: \(externally\))?)`;
/** `nmcli device`, its terse form, and `nmcli` alone. */
const ROWS = [
  `^${DEVICE}(?:\\s+|:)(?:${TYPE}(?:\\s+|:))?${STATE}(?:[\\s:]|$)`,
  `^${DEVICE}: ${STATE}(?: |$)`,
].map((pattern) => new RegExp(pattern));
const TYPED_ROW = new RegExp(`^${DEVICE}\\s+${TYPE}\\s+${STATE}(?:\\s|$)`);
const FIELD = new RegExp(String.raw`^GENERAL\.(?:DEVICE:\s*${DEVICE}|STATE:\s*\d+ \(${STATE})`);

export const nmcli: Format = {
  name: 'nmcli',
  read(section, found) {
    const command = section.command('nmcli');
    const rows = (command ? ROWS : [TYPED_ROW]).flatMap((row) => matching(found.unread, row));
    let device = command?.args.includes('show') ? command.args.at(-1) : undefined;
    for (const { line, groups } of [...rows, ...matching(found.unread, FIELD)]) {
      device = groups.name ?? device;
      const networkManager = groups.state?.replace('connected (externally)', 'external');
      if (device && networkManager) found.add('link', { name: device, networkManager }, line);
    }
    if (device) markMatching(found, /^DEVICE\s+(?:TYPE|STATE)\b|^GENERAL\./);
  },
};
