import { describe, expect, it } from 'vitest';
import { CASES } from './cases';
import { diagnosePaste } from './paste';

export const pasteOfCase = (name: string): string =>
  CASES.find((each) => each.name === name)
    .files.map(({ text }) => text)
    .join('\n');

/** By host, for a step that is run on several or names none. They are pasted together, in this order. */
type Output = string | Record<string, string>;

interface Doubt {
  check: string;
  /** Tells a check's doubts apart. */
  when?: string;
  /** Gives a likely finding of that check. */
  paste: string;
  /** What its `settle` prints where the finding is right, and where it is wrong. */
  proves: Output;
  /** Absent where the fault is sure, and the step decides only whose it is or why. */
  disproves?: Output;
  /** What the reader types, where the step asks in words for a command that only they know. */
  asked?: string;
  /** What the reader puts in place of the command's capitals. */
  fills?: Record<string, string>;
}

/** Runs each finding's `settle` as its reader would, and adds the output as a paste of its own. */
export function testSettling(doubts: Doubt[]) {
  const named = doubts.map((doubt) => [`${doubt.check} ${doubt.when ?? ''}`.trim(), doubt] as const);
  describe.each(named)('the step that settles %s', (_, doubt) => {
    const { check, paste, proves, disproves, asked, fills = {} } = doubt;
    const findingIn = (...texts: string[]) =>
      diagnosePaste(...texts).findings.find((finding) => finding.check === check);

    function after(output: Output) {
      const { on = '', command = asked } = findingIn(paste).settle;
      expect(paste).not.toContain(` ${command}\n`);
      const typed = command.replace(/\b[A-Z][A-Z_-]+\b/g, (word) => fills[word] ?? word);
      const runs = Object.entries(typeof output === 'string' ? { [on]: output } : output);
      const promptOn = (host: string) => (host && !host.includes(' ') ? `root@${host}:~#` : '$');
      return findingIn(paste, runs.map(([host, text]) => `${promptOn(host)} ${typed}\n${text}\n`).join(''));
    }

    it('makes it certain', () => expect(after(proves)?.certainty).toBe('certain'));
    if (disproves !== undefined) it('ends it', () => expect(after(disproves)?.title).toBeUndefined());
  });
}
