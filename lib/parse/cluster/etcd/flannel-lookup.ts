import type { Format, Found } from '@/lib/parse/format';
import type { Command } from '@/lib/parse/transcript/command';
import type { Section } from '@/lib/parse/transcript/section';

const V3_PREFIX = /^(\/[\w./-]{1,200}\/network)\/?$/;
const V2_PREFIX = /\/v2\/keys(\/[\w./-]{1,200}\/network)\/?\?recursive=true$/;

const prefixIn = (command: Command | undefined, pattern: RegExp) =>
  command?.args.map((word) => pattern.exec(word)?.[1]).find(Boolean);

const CONFIG_KEY = /^(\/[\w./-]{1,200}\/network)\/config$/;

/** etcdctl's v3 prints nothing for a key that is not there, and its v2 an error. */
function readMissingKey(section: Section, found: Found): void {
  const etcdctl = section.command('etcdctl');
  const prefix = etcdctl?.args.includes('get') ? prefixIn(etcdctl, CONFIG_KEY) : undefined;
  if (!prefix || section.filtered || section.promptless || section.commands.length > 1) return;
  const isV2 = /^Error: +100: Key not found/m.test(section.raw);
  if (!isV2 && (section.raw.trim() !== '' || etcdctl?.writes)) return;
  const store = isV2 ? 'etcd-v2' : 'etcd-v3';
  found.add('flannelLookup', { store, prefix, configured: false, hasConfig: false }, section.lines);
}

/** A prefix that was read to its end shows which of flannel's keys are absent. */
export const flannelLookup: Format = {
  name: "flannel's keys in etcd",
  read(section, found) {
    readMissingKey(section, found);
    const etcdctl = section.command('etcdctl');
    const isRange = ['get', '--prefix'].every((word) => etcdctl?.args.includes(word));
    const isPlain = !etcdctl?.args.some((word) =>
      /^(-w|--(write-out|limit|keys-only|print-value-only))/.test(word),
    );
    const v3 = isRange && isPlain ? prefixIn(etcdctl, V3_PREFIX) : undefined;
    const prefix = v3 ?? prefixIn(section.command('curl'), V2_PREFIX);
    if (!prefix || section.filtered || section.commands.length > 1) return;
    const text = section.lines.map((line) => line.text).join('\n');
    const hasConfig = text.includes(`${prefix}/config`);
    // An empty store proves something only beside the other one, and only a host report is sure to ask both.
    const isEmpty = found.where.time !== null && (v3 ? text.trim() === '' : text.includes('"errorCode":100'));
    if (hasConfig || isEmpty || text.includes(`${prefix}/subnets/`))
      found.add(
        'flannelLookup',
        { store: v3 ? 'etcd-v3' : 'etcd-v2', prefix, configured: false, hasConfig },
        isEmpty ? section.lines : [],
      );
  },
};
