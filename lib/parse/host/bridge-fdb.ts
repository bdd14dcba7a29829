import type { Format } from '@/lib/parse/format';
import type { Section } from '@/lib/parse/transcript/section';
import { ipOf } from './addresses';
import { matching, operandsOf, wordAfter, wordsOf } from './lines';
import { markWholeByDevice } from './neighbours';

const ROW = /^(?<mac>[\da-f]{2}(?::[\da-f]{2}){5})\s+(?<rest>(?:dev|dst|vlan|master|self)\s.*)/;

export function fdbSelectors(section: Section): string[] | undefined {
  const command = section.command('bridge');
  const [object, , ...selectors] = command ? operandsOf(command) : [];
  return object === 'fdb' ? selectors : undefined;
}

export const bridgeFdb: Format = {
  name: 'bridge fdb',
  read(section, found) {
    const selectors = fdbSelectors(section);
    const rows = matching(found.unread, ROW);
    for (const { line, groups } of rows) {
      const words = wordsOf(groups.rest ?? '');
      const device = wordAfter([...words, ...(selectors ?? [])], 'dev');
      const to = ipOf(wordAfter(words, 'dst'));
      if (groups.mac && device && to) found.add('fdb', { mac: groups.mac, device, to }, line);
      else found.use(line);
    }
    if (rows.length > 0 || section.raw.trim() === '') markWholeByDevice(found, 'fdb', selectors);
  },
};
