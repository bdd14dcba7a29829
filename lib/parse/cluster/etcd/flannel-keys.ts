import type { FlannelLeaseFact } from '@/lib/evidence/facts';
import { parseFlannelConfig } from '@/lib/parse/flannel-config';
import { leaseSubnets, parseFlannelLease } from '@/lib/parse/flannel-lease';
import type { Format, Found } from '@/lib/parse/format';
import type { Command } from '@/lib/parse/transcript/command';
import type { Line, Section } from '@/lib/parse/transcript/section';

type Store = FlannelLeaseFact['store'];

const KEY = /^(?<prefix>\/[\w./-]{1,200}?)\/(?:config|subnets\/(?<lease>[\da-f.:&-]{7,100}))$/;
const V2_WORD = /^(set|mk|update|ls|-C|--(peers|no-sync|recursive|(ca|cert|key)-file)(=.*)?)$/;
const V3_WORD = /^(put|-w.*|--(cacert|cert|key|prefix|keys-only|print-value-only|write-out)(=.*)?)$/;
const WRITES = /^(set|mk|update|put)$/;
const LONGEST_VALUE_LINES = 40;

/** Other programs keep a key named "config" too. */
const isFlannels = (key: string, value = '') =>
  /"(IPv6)?Network"/i.test(value) || /(flannel|network)\/config$/.test(key);

export function addFlannelKey(
  found: Found,
  { store, key, value }: { store: Store; key: string; value?: string },
  at: Line[],
): void {
  const { prefix, lease } = KEY.exec(key)?.groups ?? {};
  if (!prefix || key.startsWith('/registry/')) return;
  try {
    if (lease) {
      const subnets = leaseSubnets(lease);
      found.add('flannelLease', { store, prefix, subnets, ...(value && parseFlannelLease(value)) }, at);
    } else if (value && isFlannels(key, value))
      found.add('flannelConfig', { store, location: prefix, ...parseFlannelConfig(value) }, at);
  } catch (error) {
    found.problem(
      `${key}: ${error instanceof Error ? error.message.replace(/\.$/, '') : 'it is damaged'}`,
      at[0],
    );
  }
}

/** The two stores share no keys. A verb or a flag that only one etcdctl has says more than the variable. */
function storeOf({ args, env }: Command): Store | undefined {
  if (args.some((word) => V3_WORD.test(word))) return 'etcd-v3';
  if (args.some((word) => V2_WORD.test(word))) return 'etcd-v2';
  return ({ 2: 'etcd-v2', 3: 'etcd-v3' } as const)[Number(env.ETCDCTL_API)];
}

/** The JSON that starts on a line, which may go on over the next. */
function valueAt(lines: Line[], start: number): { value: string; lines: Line[] } | undefined {
  if (!lines[start]?.text.trimStart().startsWith('{')) return undefined;
  const rest = lines.slice(start, start + LONGEST_VALUE_LINES);
  let depth = 0;
  const end = rest.findIndex(({ text }) => (depth += text.split('{').length - text.split('}').length) <= 0);
  const own = rest.slice(0, Math.max(end, 0) + 1);
  return { value: own.map(({ text }) => text).join('\n'), lines: own };
}

/** v3 prints each key and then its value. v2's `ls` prints keys alone, and its `get` the value alone. */
function readOutput(command: Command | undefined, lines: Line[], found: Found): void {
  const store = command && storeOf(command);
  const keyed = lines.flatMap((line, index) =>
    KEY.test(line.text.trim()) ? { line, answer: valueAt(lines, index + 1) } : [],
  );
  for (const { line, answer } of keyed) {
    const shown = store ?? (answer ? 'etcd-v3' : undefined);
    if (shown)
      addFlannelKey(found, { store: shown, key: line.text.trim(), value: answer?.value }, [
        line,
        ...(answer?.lines ?? []),
      ]);
  }
  const key = command?.args.includes('get') ? command.args.find((word) => KEY.test(word)) : undefined;
  const answer = valueAt(
    lines,
    lines.findIndex(({ text }) => text.trimStart().startsWith('{')),
  );
  if (key && answer && keyed.length === 0 && !command?.filtered)
    addFlannelKey(found, { store: store ?? 'etcd-v2', key, value: answer.value }, answer.lines);
}

function readWrite(command: Command, section: Section, found: Found): void {
  const at = command.args.findIndex((word) => KEY.test(word));
  const [key, value] = command.args.slice(at);
  const store = storeOf(command);
  const failed = section.lines.some(({ text }) => /^\s*(Error|No help topic)/.test(text));
  if (at < 0 || !key || !store || failed || !value?.trimStart().startsWith('{') || value.includes('$'))
    return;
  addFlannelKey(found, { store, key, value }, []);
  found.use(found.unread.filter(({ text }) => [value.trim(), 'OK'].includes(text.trim())));
}

export const flannelKeys: Format = {
  name: "flannel's keys in etcd",
  read(section, found) {
    const command = section.command('etcdctl');
    if (command?.args.some((word) => WRITES.test(word))) readWrite(command, section, found);
    else if (command ?? section.commands.length === 0) readOutput(command, found.unread, found);
  },
};
