import type { Format } from '@/lib/parse/format';
import type { Command } from '@/lib/parse/transcript/command';

/** As the v3 and the v2 API name each flag. */
const FLAGS = [
  ['cacert', 'ca-file'],
  ['cert', 'cert-file'],
  ['key', 'key-file'],
] as const;

/** Only a whole path means the same from another folder. */
function pathGiven({ args, env }: Command, flag: string): string | undefined {
  const words = args.flatMap((word) => (word.startsWith(`--${flag}=`) ? word.split(/=(.*)/, 2) : word));
  const at = words.indexOf(`--${flag}`);
  const path = at < 0 ? env[`ETCDCTL_${flag.toUpperCase().replace('-', '_')}`] : words[at + 1];
  return path && /^\/[\w./-]+$/.test(path) ? path : undefined;
}

export const etcdClient: Format = {
  name: "etcdctl's credentials",
  read(section, found) {
    const command = section.command('etcdctl');
    if (!command || command.contained) return;
    const [caFile, certFile, keyFile] = FLAGS.map(
      ([v3, v2]) => pathGiven(command, v3) ?? pathGiven(command, v2),
    );
    const speaksV2 = pathGiven(command, 'ca-file') ? true : undefined;
    if (caFile && certFile && keyFile) found.add('etcdClient', { caFile, certFile, keyFile, speaksV2 });
  },
};
