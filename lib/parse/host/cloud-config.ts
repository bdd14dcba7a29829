import { parse } from 'ini';
import type { Format } from '@/lib/parse/format';
import { hasLine, matching, markMatching } from './lines';
import { addSettings, flagValue } from './settings';
import { filesIn } from './shown-files';

const OPENSTACK_KEY = /^(?:auth-url|search-order)\s*=/i;
const SETTING = /^(?<key>region|search-order)\s*=/i;
const OWN_LINE = /^(?:\[(?:Global|Metadata|BlockStorage|LoadBalancer|Networking|Route)\]$|[a-z-]+\s*=)/i;

/** OpenStack's. Its other keys name the account, and are never read. */
export const cloudConfig: Format = {
  name: 'cloud config',
  read(section, found) {
    for (const { path: file, lines } of filesIn(section, found)) {
      const [telling] = matching(lines, OPENSTACK_KEY);
      if (!telling && !(/cloud[._-]?conf/.test(file ?? '') && hasLine(lines, SETTING))) continue;
      const entries = matching(lines, SETTING).map(({ line, groups: { key = '' } }) => {
        const value = flagValue(Object.values(parse(line.text))[0]) ?? '';
        return { name: key.toLowerCase(), value: value.replaceAll(' ', ''), line };
      });
      if (telling) entries.push({ name: 'provider', value: 'openstack', line: telling.line });
      addSettings(found, 'cloud', entries, { running: false, file });
      markMatching(found, OWN_LINE, lines);
    }
  },
};
