import type { Format } from '@/lib/parse/format';
import { matching, nonEmpty } from '@/lib/parse/host/lines';
import type { Line, Section } from '@/lib/parse/transcript/section';
import { quoted } from './rules';

/** Each cloud's name for the setting, and the value at which it drops pods' packets. */
const SETTINGS = [
  { program: 'oci', key: /skip.?source.?dest.?check/i, drops: 'false' },
  { program: 'aws', key: /source.?dest(?:ination)?.?check/i, drops: 'true' },
  { program: 'gcloud', key: /can.?ip.?forward/i, drops: 'false' },
  { program: 'az', key: /enable.?ip.?forwarding/i, drops: 'false' },
  { program: 'openstack', key: /port.security.enabled/i, drops: 'true' },
];
const LIFTS =
  /--no-source-dest-check|--source-dest-check.{0,20}false|--skip-source-dest-check true|--ip-forwarding true|--disable-port-security|--allowed-address\b/i;
const VALUE = /\b(?<value>true|false)\b/i;

/** The lines with its value: after its name, under it as AWS's "Value", or alone when the command names it. */
function valuesOf(key: RegExp, section: Section, lines: Line[]): Line[] {
  const named = lines.flatMap((line, at) => {
    if (!key.test(line.text)) return [];
    return VALUE.test(line.text)
      ? line
      : lines.slice(at + 1, at + 2).filter(({ text }) => text.includes('Value'));
  });
  const isAsked =
    key.test(section.typed ?? '') || lines.some(({ text }) => key.test(text) && !text.includes(':'));
  return named.length === 0 && isAsked ? lines : named;
}

export const sourceCheck: Format = {
  name: 'source/destination check',
  read(section, found) {
    const { typed = '', raw } = section;
    if (LIFTS.test(typed) && !section.promptless)
      return found.add('sourceCheck', { name: 'lifted', program: 'cloud', enabled: false, text: 'lifted' });
    const setting = SETTINGS.find(({ key }) => key.test(typed) || key.test(raw));
    if (!setting) return;
    const values = matching(valuesOf(setting.key, section, nonEmpty(found.unread)), VALUE);
    const dropping = values.find(({ groups }) => groups.value?.toLowerCase() === setting.drops);
    const line = (dropping ?? values[0])?.line;
    const isExempt = /allowed_address_pairs.{0,80}\d\/\d/.test(raw);
    const name = /\b(?:i|eni)-[\da-f]{8,17}\b/.exec(typed)?.[0] ?? setting.program;
    if (!line) return;
    const value = quoted(line).text;
    const text = setting.key.test(value) ? value : `${setting.key.exec(`${raw} ${typed}`)?.[0]}: ${value}`;
    const fact = { name, program: setting.program, enabled: dropping !== undefined && !isExempt };
    found.add('sourceCheck', { ...fact, text }, line);
  },
};
