import type { Format } from '@/lib/parse/format';
import { markMatching, matching } from '@/lib/parse/host/lines';

const HEADER = /^Features for (?<device>\S+):$/;
const OFFLOAD = /^tx-checksum(?:-ip-generic|ming): (?<state>on|off)\b/;
const FEATURE = /^[a-z][\w-]+: (?:on|off)(?: \[[\w ]+\])?$/;
const SWITCHED =
  /^(?:-K|--offload|--features) (?<device>\S+) (?:.* )?tx(?:-checksum-ip-generic)? (?<state>on|off)/;

export const ethtool: Format = {
  name: 'ethtool',
  read(section, found) {
    const commands = section.commands.filter(({ program }) => program === 'ethtool');
    if (commands.length === 0 && !section.raw.includes('Features for ')) return;
    for (const { args } of section.promptless ? [] : commands) {
      const { device, state } = SWITCHED.exec(args.join(' '))?.groups ?? {};
      if (device) found.add('offload', { device, enabled: state === 'on' });
    }
    const lines = found.unread;
    const device = matching(lines, HEADER)[0]?.groups.device ?? commands.at(-1)?.args[1];
    const shown = matching(lines, OFFLOAD).at(-1);
    if (device && shown) found.add('offload', { device, enabled: shown.groups.state === 'on' }, shown.line);
    for (const shape of [HEADER, FEATURE]) markMatching(found, shape, lines);
  },
};
