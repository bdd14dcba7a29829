import { describe, expect, it } from 'vitest';
import { CASES } from './cases';
import { diagnosePaste } from './paste';

export const pasteOfCase = (name: string): string =>
  CASES.find((each) => each.name === name)
    .files.map(({ text }) => text)
    .join('\n');

interface Doubt {
  check: string;
  /** Gives a likely finding of that check. */
  paste: string;
  /** What its `settle` prints where the finding is right, and where it is wrong. */
  proves: string;
  /** Absent where the fault is sure, and the step decides only whose it is or why. */
  disproves?: string;
  /** What the reader puts in place of the command's capitals. */
  fills?: Record<string, string>;
}

/** Runs each finding's `settle` as its reader would, and adds the output as a paste of its own. */
export function testSettling(doubts: Doubt[]) {
  describe.each(doubts)('the step that settles $check', ({ check, paste, proves, disproves, fills = {} }) => {
    const findingIn = (...texts: string[]) =>
      diagnosePaste(...texts).findings.find((finding) => finding.check === check);

    function after(output: string) {
      const { on, command } = findingIn(paste).settle;
      expect(paste).not.toContain(` ${command}\n`);
      const typed = command.replace(/\b[A-Z][A-Z_-]+\b/g, (word) => fills[word] ?? word);
      const prompt = on && !on.includes(' ') ? `root@${on}:~#` : '$';
      return findingIn(paste, `${prompt} ${typed}\n${output}\n`);
    }

    it('makes it certain', () => expect(after(proves)?.certainty).toBe('certain'));
    if (disproves !== undefined) it('ends it', () => expect(after(disproves)?.title).toBeUndefined());
  });
}
