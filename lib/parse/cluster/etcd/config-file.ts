import { ETCD_FLAGS } from '@/lib/parse/flags';
import type { Format } from '@/lib/parse/format';
import { checkYaml, yamlEntries } from '@/lib/parse/host/config-entries';
import { addSettings, flagValue, type Entry } from '@/lib/parse/host/settings';
import { filesIn } from '@/lib/parse/host/shown-files';
import type { Line } from '@/lib/parse/transcript/section';

const TELLING =
  /^(?:(?:listen|advertise|initial-advertise)-(?:client|peer)-urls|initial-cluster(?:-state)?|quota-backend-bytes): /;
const TRANSPORT = /^(client|peer)-transport-security:/;
const KEYS = new Set([...ETCD_FLAGS.values, ...ETCD_FLAGS.booleans]);

/** The two transport blocks use the same keys. Those of the peers' block are the flags that start with "peer-". */
function entriesIn(lines: Line[]): Entry[] {
  return yamlEntries(lines, (key) => KEYS.has(key)).flatMap(({ key, value, line }) => {
    const parent = lines.findLast(({ number, text }) => number <= line.number && /^[a-z]/.test(text));
    const side = TRANSPORT.exec(parent?.text ?? '')?.[1];
    const text = flagValue(value);
    if (!text || (parent !== line && !side)) return [];
    return [{ name: side === 'peer' ? `peer-${key}` : key, value: text, line }];
  });
}

export const etcdConfig: Format = {
  name: "etcd's config file",
  read(section, found) {
    for (const { path, lines } of filesIn(section, found)) {
      if (!lines.some(({ text }) => TELLING.test(text))) continue;
      addSettings(found, 'etcd', entriesIn(lines), { running: false, file: path });
      if (path && !section.filtered) checkYaml(found, "etcd's config", lines);
    }
  },
};
