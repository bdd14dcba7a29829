import type { Found } from '@/lib/parse/format';
import type { Command } from '@/lib/parse/transcript/command';
import type { Line, Section } from '@/lib/parse/transcript/section';

export interface Match {
  line: Line;
  groups: Partial<Record<string, string>>;
}

/** The lines that fit a pattern, which sees them without their indentation. */
export function matching(lines: readonly Line[], pattern: RegExp): Match[] {
  const matches: Match[] = [];
  for (const line of lines) {
    const match = pattern.exec(line.text.trimStart());
    if (match) matches.push({ line, groups: match.groups ?? {} });
  }
  return matches;
}

export const hasLine = (lines: readonly Line[], pattern: RegExp): boolean =>
  lines.some(({ text }) => pattern.test(text.trimStart()));

/** Headers and other lines that belong to a format and say nothing. */
export function markMatching(found: Found, pattern: RegExp, lines = found.unread): void {
  for (const { line } of matching(lines, pattern)) found.use(line);
}

export const nonEmpty = (lines: readonly Line[]): Line[] => lines.filter(({ text }) => text !== '');

export const wordsOf = (text: string): string[] => text.match(/\S+/g) ?? [];

export const wordAfter = (words: readonly string[], key: string): string | undefined =>
  words.includes(key) ? words[words.indexOf(key) + 1] : undefined;

export const integerOf = (text = ''): number | undefined =>
  /^\d{1,15}$/.test(text) ? Number(text) : undefined;

export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

export const operandsOf = ({ args }: Command): string[] => args.filter((word) => !word.startsWith('-'));

/** `letters` are short options, which may be bundled, as in `-lntp`. */
export const hasOption = ({ args }: Command, letters: string, long?: string): boolean =>
  args.some(
    (word) => word === long || (/^-\w+$/.test(word) && [...letters].some((one) => word.includes(one))),
  );

const KEEPS_LINES = /^(e?grep|head|tail|sort|uniq|cat|less|more|tee|column)$/;

/** Each line that it shows is one that the command printed, not a count or a part of one. */
export const isVerbatim = ({ pipes, writes }: Command): boolean =>
  !writes &&
  pipes.every(
    ([program = '', ...args]) =>
      KEEPS_LINES.test(program) && !args.some((word) => /^-\w?[co]\w?$/.test(word)),
  );

/** What these print describes the cluster, not the host that they ran on. */
export const isFromCluster = (section: Section): boolean =>
  section.command('kubectl', 'helm', 'etcdctl', 'calicoctl') !== undefined;
