import type { Format } from '@/lib/parse/format';
import type { Line } from '@/lib/parse/transcript/section';
import { matching, markMatching } from './lines';

const HEADER = /^(?:Filename\s+Type\s+Size\s+Used\s+Priority|NAME\s+TYPE\s+SIZE\s+USED\s+PRIO)$/;
const DEVICE = /^\/\S+\s+(?:partition|file)\s+\d[\w.,]*\s+\d[\w.,]*\s+-?\d+$/;
/** Of free and of /proc/meminfo. */
const TOTAL = /^(?:Swap:\s+(?=\S+\s+\d\S*\s+\d\S*$)|SwapTotal:\s+)(?<total>\d[\d.,]*)/;
const FREE_LINE = /^(?:total\s+used\s+free\s|Mem:\s+\d|-\/\+ buffers)/;

const MEMORY_ROW = /^[^\d:：]{1,16}[:：]\s*(?:\d\S*\s+){5}\d\S*$/;
const SWAP_ROW = /^[^\d:：]{1,16}[:：]\s*(?<total>\d[\d.,]*)\S*\s+\d\S*\s+\d\S*$/;

/** In any language, free prints a row of six numbers for memory, and below it one of three for swap. */
const translatedTotals = (lines: Line[]) =>
  matching(
    lines.filter(
      ({ text }, at) => MEMORY_ROW.test(lines[at - 1]?.text ?? '') && !/^\s*(?:Swap|Low):/.test(text),
    ),
    SWAP_ROW,
  );

export const swap: Format = {
  name: 'swap',
  read(section, found) {
    const lines = found.unread;
    const translated = section.command('free')?.args.some((word) => /^-\w*l|^--lohi/.test(word))
      ? []
      : translatedTotals(lines);
    for (const { line, groups } of [...matching(lines, TOTAL), ...translated]) {
      found.add('swap', { active: /[1-9]/.test(groups.total ?? '') }, line);
      markMatching(found, FREE_LINE, lines.length < 20 ? lines : []);
    }
    const devices = matching(lines, DEVICE).map(({ line }) => line);
    const headers = matching(lines, HEADER).map(({ line }) => line);
    // With no swap, swapon prints nothing at all. Nor does a swapoff that worked.
    const isListing = section.command('swapon')?.args.every((word) => /^(?:-s|--show|--summary)$/.test(word));
    const turnsOff = section.command('swapoff')?.args.some((word) => /^(?:-v?av?|--all)$/.test(word));
    const isSilent = (isListing || turnsOff) && !section.promptless && section.raw.trim() === '';
    if (devices.length > 0) found.add('swap', { active: true }, [...devices, ...headers]);
    else if ((headers.length > 0 || isSilent) && !section.filtered)
      found.add('swap', { active: false }, headers);
  },
};
