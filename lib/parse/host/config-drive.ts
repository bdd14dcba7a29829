import type { Format } from '@/lib/parse/format';
import type { Command } from '@/lib/parse/transcript/command';
import { hasLine, hasOption, matching, nonEmpty, operandsOf } from './lines';

const BLKID_ROW = /^\/dev\/\S+: [A-Z_]+="/;
const LABEL = /(?:^|[\s"=/])config-2(?:[\s"]|$)/i;
const REFUSAL = /denied|not found|not permitted|^sudo: /i;

/** Whether the command would have shown the volume, were it there. */
function showsLabels(command: Command): boolean {
  if (command.program === 'lsblk')
    return hasOption(command, 'f', '--fs') || command.args.some((word) => /\bLABEL\b/i.test(word));
  if (command.program === 'ls')
    return operandsOf(command).some((path) => /^\/dev\/disk\/by-label\/?$/.test(path));
  return command.args.length === 0;
}

export const configDrive: Format = {
  name: 'block devices',
  read(section, found) {
    const command = section.commands.find(
      (one) => /^(?:blkid|lsblk)$/.test(one.program) || (one.program === 'ls' && showsLabels(one)),
    );
    const lines = command
      ? nonEmpty(found.unread)
      : matching(found.unread, BLKID_ROW).map(({ line }) => line);
    const isSought = command?.args.some((word) => LABEL.test(word));
    const labelled = lines.find(({ text }) =>
      isSought
        ? /^\s*\/dev\/\S/.test(text)
        : LABEL.test(text) && /^\s*(?:\S*(?:sr|[shv]d|xvd|nvme)\w+:?\s|l[rwx]{9}|config-2)/i.test(text),
    );
    if (labelled)
      return found.add('configDrive', { present: true }, [
        labelled,
        ...lines.filter(({ text }) => BLKID_ROW.test(text)),
      ]);
    if (!command || section.promptless || section.refused || hasLine(lines, REFUSAL)) return;
    const isGrepped = command.pipes.flat().some((word) => /^config(?:-2)?$/i.test(word));
    const isListed = showsLabels(command) && (section.filtered ? isGrepped : lines.length > 0);
    if (isSought || isListed) found.add('configDrive', { present: false }, lines);
  },
};
